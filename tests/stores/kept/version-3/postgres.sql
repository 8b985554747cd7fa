-- pg_dump --inserts --no-owner, without its settings and schema names, so it loads into any schema.
CREATE TABLE graspkit_builds (
    learner text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    version text COLLATE pg_catalog."C",
    layer smallint DEFAULT 0 NOT NULL,
    spare_version text COLLATE pg_catalog."C",
    spare_layer smallint DEFAULT 0 NOT NULL,
    courses text DEFAULT '[]'::text NOT NULL,
    unknown text,
    exams text DEFAULT '{}'::text NOT NULL,
    exam_ends_at double precision
);
CREATE TABLE graspkit_concept_rows (
    learner text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    concept text NOT NULL COLLATE pg_catalog."C",
    layer smallint NOT NULL,
    course text,
    mastery_state text,
    p_learned double precision,
    consecutive_correct integer,
    total_attempts integer,
    last_attempt_at timestamp with time zone,
    review_due_at timestamp with time zone,
    basis text,
    wheel_spinning boolean,
    earned boolean,
    stuck_reason text
);
CREATE TABLE graspkit_deploys (
    id bigint NOT NULL,
    scope text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL COLLATE pg_catalog."C"
);
CREATE VIEW graspkit_concept_states AS
 SELECT own.learner,
    ''::text AS fingerprint,
    own.concept,
    own.course,
    own.mastery_state,
    own.p_learned,
    own.consecutive_correct,
    own.total_attempts,
    own.last_attempt_at,
    own.review_due_at,
    own.basis,
    own.wheel_spinning,
    own.earned,
    own.scope
   FROM (( SELECT build.learner,
            build.scope,
                CASE
                    WHEN (build.spare_version IS NULL) THEN build.layer
                    WHEN (COALESCE(( SELECT max(graspkit_deploys.id) AS max
                       FROM graspkit_deploys
                      WHERE ((graspkit_deploys.scope = build.scope) AND (graspkit_deploys.version = build.spare_version))), (0)::bigint) > COALESCE(( SELECT max(graspkit_deploys.id) AS max
                       FROM graspkit_deploys
                      WHERE ((graspkit_deploys.scope = build.scope) AND (graspkit_deploys.version = build.version))), (0)::bigint)) THEN build.spare_layer
                    ELSE build.layer
                END AS layer
           FROM graspkit_builds build) live
     JOIN graspkit_concept_rows own ON (((own.learner = live.learner) AND (own.scope = live.scope))))
  WHERE ((own.mastery_state IS NOT NULL) AND (own.layer <= live.layer) AND (NOT (EXISTS ( SELECT 1
           FROM graspkit_concept_rows
          WHERE ((graspkit_concept_rows.learner = own.learner) AND (graspkit_concept_rows.scope = own.scope) AND (graspkit_concept_rows.concept = own.concept) AND (graspkit_concept_rows.layer > own.layer) AND (graspkit_concept_rows.layer <= live.layer))))));
CREATE SEQUENCE graspkit_deploys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE graspkit_deploys_id_seq OWNED BY graspkit_deploys.id;
CREATE TABLE graspkit_enrolments (
    learner text NOT NULL COLLATE pg_catalog."C",
    course text NOT NULL,
    fingerprints text NOT NULL
);
CREATE TABLE graspkit_events (
    learner text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    stamp bigint NOT NULL,
    opens bytea,
    version smallint NOT NULL,
    type text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    course text NOT NULL,
    at_us bigint NOT NULL,
    arrived_at_us bigint NOT NULL,
    at_given boolean NOT NULL,
    concepts text NOT NULL,
    problem text,
    step integer,
    task text,
    kind text,
    opportunity text,
    correct boolean,
    assistance text,
    detail text
);
CREATE TABLE graspkit_learners (
    learner text NOT NULL COLLATE pg_catalog."C",
    schema_version integer NOT NULL
);
CREATE TABLE graspkit_schema_version (
    version integer NOT NULL
);
CREATE TABLE graspkit_signing_key (
    secret text NOT NULL
);
CREATE TABLE graspkit_snapshots (
    learner text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    course text NOT NULL,
    number integer NOT NULL,
    stamp bigint NOT NULL,
    timeline text NOT NULL
);
CREATE TABLE graspkit_transitions (
    id bigint NOT NULL,
    "position" bigint,
    course text NOT NULL,
    learner text NOT NULL COLLATE pg_catalog."C",
    concept text NOT NULL,
    from_state text NOT NULL,
    to_state text NOT NULL,
    at text NOT NULL,
    basis text,
    earned boolean,
    exam text
);
CREATE SEQUENCE graspkit_transitions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE graspkit_transitions_id_seq OWNED BY graspkit_transitions.id;
CREATE TABLE graspkit_versions (
    id bigint NOT NULL,
    scope text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL COLLATE pg_catalog."C",
    manifest text NOT NULL
);
CREATE SEQUENCE graspkit_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE graspkit_versions_id_seq OWNED BY graspkit_versions.id;
ALTER TABLE ONLY graspkit_deploys ALTER COLUMN id SET DEFAULT nextval('graspkit_deploys_id_seq'::regclass);
ALTER TABLE ONLY graspkit_transitions ALTER COLUMN id SET DEFAULT nextval('graspkit_transitions_id_seq'::regclass);
ALTER TABLE ONLY graspkit_versions ALTER COLUMN id SET DEFAULT nextval('graspkit_versions_id_seq'::regclass);
INSERT INTO graspkit_builds VALUES ('ada', 'kept', '77ab72e9f10f347b2bf09a313bc170d9', 0, NULL, 0, '["kept"]', NULL, '{"first": [true, 1.0, 1]}', NULL);
INSERT INTO graspkit_builds VALUES ('bob', 'kept', '77ab72e9f10f347b2bf09a313bc170d9', 0, NULL, 0, '["kept"]', NULL, '{}', NULL);
INSERT INTO graspkit_builds VALUES ('cy', 'kept', '77ab72e9f10f347b2bf09a313bc170d9', 0, NULL, 0, '["kept"]', NULL, '{}', NULL);
INSERT INTO graspkit_builds VALUES ('eve', 'kept', '77ab72e9f10f347b2bf09a313bc170d9', 0, NULL, 0, '["kept"]', '["exam :kept:first", "profile strict"]', '{}', 1772443200);
INSERT INTO graspkit_builds VALUES ('zoë', 'kept', '77ab72e9f10f347b2bf09a313bc170d9', 0, NULL, 0, '["kept"]', NULL, '{}', NULL);
INSERT INTO graspkit_concept_rows VALUES ('ada', 'kept', 'a', 0, 'kept', 'mastered', 0.9868041237113402, 4, 4, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('ada', 'kept', 'b', 0, 'kept', 'mastered', 0.9430604982206405, 3, 3, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('ada', 'kept', 'c', 0, 'kept', 'mastered', 0.9430604982206405, 3, 3, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'repeated', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('bob', 'kept', 'a', 0, 'kept', 'mastered', 0.99, 0, 4, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('bob', 'kept', 'b', 0, 'kept', 'mastered', 0.99, 0, 2, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('bob', 'kept', 'c', 0, 'kept', 'mastered', 0.89892578125, 0, 1, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('cy', 'kept', 'a', 0, 'kept', 'mastered', 0.8500000000001275, 0, 0, NULL, '2026-03-03 02:41:14+00', 'teacher', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('cy', 'kept', 'b', 0, 'kept', 'unstarted', 0.1, 0, 0, NULL, NULL, NULL, false, false, NULL);
INSERT INTO graspkit_concept_rows VALUES ('eve', 'kept', 'a', 0, 'kept', 'in_progress', 0.48247978436657685, 0, 5, '2026-03-02 09:00:00+00', NULL, NULL, false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('zoë', 'kept', 'a', 0, 'kept', 'mastered', 0.9430604982206405, 3, 3, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false, true, NULL);
INSERT INTO graspkit_concept_rows VALUES ('zoë', 'kept', 'b', 0, 'kept', 'in_progress', 0.42857142857142866, 1, 1, '2026-03-02 09:00:00+00', NULL, NULL, false, false, NULL);
INSERT INTO graspkit_concept_rows VALUES ('zoë', 'kept', 'c', 0, 'kept', 'in_progress', 0.23076923076923075, 0, 60, '2026-03-02 09:00:00+00', NULL, NULL, true, false, 'wheel_spinning');
INSERT INTO graspkit_deploys VALUES (1, 'kept', '77ab72e9f10f347b2bf09a313bc170d9');
INSERT INTO graspkit_enrolments VALUES ('ada', 'kept', '');
INSERT INTO graspkit_enrolments VALUES ('bob', 'kept', '');
INSERT INTO graspkit_enrolments VALUES ('cy', 'kept', '');
INSERT INTO graspkit_enrolments VALUES ('eve', 'kept', '');
INSERT INTO graspkit_enrolments VALUES ('zoë', 'kept', '');
INSERT INTO graspkit_events VALUES ('ada', 1, 306895322071537248, '\x438ea8771f26c04deddc21d2ccf52891', 2, 'answer', '2a73aa957a4906f082ff793b29e84592', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.406523623', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 2, 306895322071537248, '\xdc5037a05e7200fb6a443632e971c179', 2, 'answer', 'cb9411ab490172f7ec10a89f6d7e5aa3', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a2', 0, '1.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMiIsMCxudWxsXQ.413952306', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 3, 306895322071537248, '\x2c1d14fff0eb383ffbdc59308d100d83', 2, 'answer', '28cda174efdd38dbaa3434042c7991ae', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '2.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMyIsMCxudWxsXQ.3933862540', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 4, 306895322071537248, '\x107e35945b3f486e11d14c73c4f22ccd', 2, 'answer', '5d029b3425164aa8f745a7ffd314b580', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '3.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMSIsMCxudWxsXQ.4194885460', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 5, 306895322071537248, '\x5857238df417771ecf5d12177885e706', 2, 'answer', '4d6a001174d970e5b96d4be544bbcd26', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '4.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMiIsMCxudWxsXQ.2000409161', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 6, 306895322071537248, '\x530c1db8e38262d6093618d166539cce', 2, 'answer', '61bf99b066c4bb915281f4d6d818ad63', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '5.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMSIsMCxudWxsXQ.2007807388', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 7, 306895322071537248, NULL, 2, 'exam_start', 'exam_start-588b44c221cfe4422cd5acdb', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","problems":["b2","a3"],"passing_score":0.5}');
INSERT INTO graspkit_events VALUES ('ada', 8, 306895322071537248, '\x8ad5ea35ba7cadeddd737924acc3f706', 2, 'answer', '9242ee9e517be6b265c52ea288096c8d', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '6.WyJleGFtIiwia2VwdCIsWyJiIl0sImIyIiwwLCJmaXJzdCJd.453263017', 'exam', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 9, 306895322071537248, '\x9814d000c6dcd7a191623a17949d49d0', 2, 'answer', '058544f351397c4709ec49130ea5a7e2', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '8.WyJleGFtIiwia2VwdCIsWyJhIl0sImEzIiwwLG51bGxd.4187749250', 'exam', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 10, 306895322071537248, NULL, 2, 'exam_result', '3dac8cd66e110fbbcd48eafd2acd09d6', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","passed":true,"score":1.0,"sitting":"exam_start-588b44c221cfe4422cd5acdb"}');
INSERT INTO graspkit_events VALUES ('ada', 11, 306895322071537248, '\x0401ca3a428b6615c81eea1fde44859c', 2, 'answer', '1f0f1e20140198127e9883d3d84ee154', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '10.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.2186422090', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 12, 306895322071537248, NULL, 2, 'skip', '815cf6c463b7498fcdbfdaecdf8529e7', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('ada', 13, 306895322071537248, '\x5d3d2d89a625486f51d76b8e3ca43c42', 2, 'answer', '223e49653db803dfbf2a98805cac6424', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '12.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.1372315472', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 14, 306895322071537248, NULL, 2, 'skip', 'a296acf9a60660fb03d1205a57732565', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('ada', 15, 306895322071537248, '\x1a17482dd908ef3482f0386fa18cba65', 2, 'answer', '42f341e9fecda28688bbdfe53f519690', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '14.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.4262515007', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 16, 306895322071537248, NULL, 2, 'skip', '28c0b57092f8fda30b23a5b7a22344b0', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('ada', 17, 306895322071537248, NULL, 2, 'exam_strike', '3fe5ce560f2f5f38787d3b4e0f2c27ee', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sitting":"exam_start-588b44c221cfe4422cd5acdb","question":":kept:b2"}');
INSERT INTO graspkit_events VALUES ('ada', 18, 306895322071537248, NULL, 2, 'void', 'void-bc29c3c028776c91b033ba9e', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"target":"9242ee9e517be6b265c52ea288096c8d","reason":"wrong key"}');
INSERT INTO graspkit_events VALUES ('bob', 1, 306895322071537248, NULL, 2, 'diagnostic_start', '27908347ff6ba9d766dc749bed761b85', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"max_questions":60}');
INSERT INTO graspkit_events VALUES ('bob', 2, 306895322071537248, '\x405e2ff32cbd09c7481b220d555a11bf', 2, 'answer', 'fa3efb5c80df48bd4019b3d9d3134565', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '1.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJiIl0sImIxIiwwLG51bGxd.2204264292', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 3, 306895322071537248, '\xe9f9f8fcc96ae25fbc4f41134408efea', 2, 'answer', '8c9e2f95e596983e63cc099b4d75a96f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '2.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJjIl0sInN0ZXBzIiwwLG51bGxd.2802230831', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 4, 306895322071537248, '\xaa4781c1917ca23e1666d7094318c804', 2, 'answer', '44e62bd030dbb6bf6925e20f3262901d', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, '3.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sInN0ZXBzIiwxLG51bGxd.2719891504', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 5, 306895322071537248, '\x5e778ac4c157ff1bc257ddd900ceaf53', 2, 'answer', '5500800599842c227ccd170a5ca5574d', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '4.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJiIl0sImIyIiwwLG51bGxd.1506259343', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 6, 306895322071537248, '\x98d2dc7f64ef999d8335fdb5e4f9d376', 2, 'answer', '1c663748aa6c86c6a069709812d0bb0a', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '5.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImExIiwwLG51bGxd.819712783', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 7, 306895322071537248, '\x678f9511cd407133e7971cfc9af05a18', 2, 'answer', 'ca5bc072214260fda1c8f7002e6d2c68', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a2', 0, '6.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImEyIiwwLG51bGxd.4020498512', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 8, 306895322071537248, '\x05c8a9607ec219538df62551a6db3303', 2, 'answer', 'c966cdb3949c7eaea74d34a6e122376e', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '7.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImEzIiwwLG51bGxd.1405891880', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 9, 306895322071537248, NULL, 2, 'diagnostic_result', 'c74dd693ff40f43136ea97118244fc63', 'kept', 1772442000000000, 1772442000000000, false, '["a","b","c"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"p_learned":[0.99,0.99,0.89892578125]}');
INSERT INTO graspkit_events VALUES ('cy', 1, 306895322071537248, NULL, 2, 'task_skip', 'd207856ca32ae7dee19b654cdc6ba344', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.2323980500', 'learn', NULL, NULL, NULL, '{"reason":"no sound"}');
INSERT INTO graspkit_events VALUES ('cy', 2, 306895322071537248, NULL, 2, 'set_mastery', '063998f641d9c2825293585540a55be8', 'kept', 1772442000000000, 1772442000000000, false, '["a","b"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"by":"teacher-7"}');
INSERT INTO graspkit_events VALUES ('cy', 3, 306895322071537248, NULL, 2, 'reset', '6655f818768bfa7a23cbf7aa511eaca6', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"by":"teacher-7","reason":"too soon"}');
INSERT INTO graspkit_events VALUES ('eve', 1, 306895322071537248, NULL, 3, 'answer', 'c14d51f1e4529f8e5e88a615f48bfad1', 'kept', 1772439000000000, 1772442000000000, true, '["a"]', 'own-1', NULL, NULL, NULL, NULL, true, 'none', '{"variant":"n=50","difficulty":4.0,"guess":0.25}');
INSERT INTO graspkit_events VALUES ('eve', 2, 306895322071537248, NULL, 3, 'answer', '6c47cb82fbc53a6da6026a090aeee342', 'kept', 1772439600000000, 1772442000000000, true, '["a"]', 'own-1', NULL, NULL, NULL, NULL, true, 'none', '{"variant":"n=40","difficulty":4.0,"guess":0.25}');
INSERT INTO graspkit_events VALUES ('eve', 3, 306895322071537248, NULL, 3, 'answer', 'f1efced550eda8b01feaf88a2e99243d', 'kept', 1772440800000000, 1772442000000000, true, '["a"]', 'own-1', NULL, NULL, NULL, NULL, true, 'none', '{"variant":"n=20","difficulty":4.0,"guess":0.25}');
INSERT INTO graspkit_events VALUES ('eve', 4, 306895322071537248, NULL, 3, 'answer', 'ad297776bac9b854402b68a2d53a3182', 'kept', 1772440200000000, 1772442000000000, true, '["a"]', NULL, NULL, NULL, NULL, NULL, false, 'none', NULL);
INSERT INTO graspkit_events VALUES ('eve', 5, 306895322071537248, NULL, 3, 'earned', 'b40139b9d9edb00b9503a16817c9b198', 'kept', 1772440800000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO graspkit_events VALUES ('eve', 6, 306895322071537248, NULL, 3, 'set_profile', '9c5ce1115715dc8b0b1cf69b0af74b4e', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"profile":"strict"}');
INSERT INTO graspkit_events VALUES ('eve', 7, 306895322071537248, NULL, 3, 'help', '8f46a7dd935540def1dd404ff1f1568d', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0-0d56bcdef66bed5e.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.1756857688', 'learn', NULL, NULL, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('eve', 8, 306895322071537248, '\xed8149979ea52a25387d4b1b970790b0', 3, 'answer', 'e742281a106d709132509ba518116bb3', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0-0d56bcdef66bed5e.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.1756857688', 'learn', NULL, true, 'hint', '{"difficulty":3.0,"guess":0.0,"stated_assistance":"none","selector":"guided","fast_forward":"remaining-mastered","profile":"strict"}');
INSERT INTO graspkit_events VALUES ('eve', 9, 306895322071537248, NULL, 3, 'exam_start', 'a9dc9848e6933eea6d8836cae9c48973', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","problems":["a2","b1"],"passing_score":0.5,"time_limit_minutes":10,"is_live":true,"is_invigilated":true}');
INSERT INTO graspkit_events VALUES ('eve', 10, 306895322071537248, NULL, 3, 'exam_extension', '8722b02c0329d366ebbcedb58fb36b1d', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","sitting":"a9dc9848e6933eea6d8836cae9c48973","time_limit_minutes":20}');
INSERT INTO graspkit_events VALUES ('zoë', 1, 306895322071537248, NULL, 2, 'answer', 'right-0', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 2, 306895322071537248, NULL, 2, 'answer', 'right-1', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 3, 306895322071537248, NULL, 2, 'answer', 'right-2', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 4, 306895322071537248, NULL, 2, 'answer', 'wrong', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, false, 'none', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 5, 306895322071537248, NULL, 2, 'void', 'void-c25be32a28d470f057d2a774', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"target":"wrong","reason":"mis-keyed"}');
INSERT INTO graspkit_events VALUES ('zoë', 6, 306895322071537248, '\x26defe1a2f6d5cd065b3f98cb16d0364', 2, 'answer', 'cdd0b4fe4089ddf376ad3436aa244ebb', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', NULL, NULL, NULL, NULL, 'visit', true, 'none', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 7, 306895322071537248, NULL, 2, 'answer', 'bd4304ff25fd2a2233aa882160aae401', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 8, 306895322071537248, NULL, 2, 'answer', 'c45e7100e259afa2941fe3a5889575fb', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 9, 306895322071537248, NULL, 2, 'answer', 'ed76f0da044d5b19ae00cb3313bc5074', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 10, 306895322071537248, NULL, 2, 'answer', '11e1bb2557cf91d97fb6a1adad409e6f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 11, 306895322071537248, NULL, 2, 'answer', 'f99637caf9b1a24725b6758440e30106', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 12, 306895322071537248, NULL, 2, 'answer', 'bf223d0a317c6022e4e1224ae00197ec', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 13, 306895322071537248, NULL, 2, 'answer', '0da754611e1ceabf006227d59a73c5a6', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 14, 306895322071537248, NULL, 2, 'answer', '963f3778406544fec3d154cc68b714a3', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 15, 306895322071537248, NULL, 2, 'answer', '6e62919784693d3725804685e012efe8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 16, 306895322071537248, NULL, 2, 'answer', '2c3e1300d8aa5d590cf8ca5db8ec5693', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 17, 306895322071537248, NULL, 2, 'answer', '7b1bf97d3f76fc87798e7208ff8a9433', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 18, 306895322071537248, NULL, 2, 'answer', '162b557e445047a190d0751776f5a6c8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 19, 306895322071537248, NULL, 2, 'answer', '11060dc1272a524fa1e2d96c435c929a', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 20, 306895322071537248, NULL, 2, 'answer', 'c45130cb5b8a3800ee6b0c91d43ae6cb', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 21, 306895322071537248, NULL, 2, 'answer', 'ca9f843bac84708e502f873c66636fd9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 22, 306895322071537248, NULL, 2, 'answer', '3483c6f77cddff631f1c6be127c29590', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 23, 306895322071537248, NULL, 2, 'answer', '7b9d708a75427ee83f08e40669392518', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 24, 306895322071537248, NULL, 2, 'answer', '9cef0929c2a099efd5685c82c3de660a', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 25, 306895322071537248, NULL, 2, 'answer', '42e25faaacfd5ca06b5335c94f28ccf9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 26, 306895322071537248, NULL, 2, 'answer', 'cfabe9d45318e9832172fa6f8943bdc9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 27, 306895322071537248, NULL, 2, 'answer', '9f29b8321de6506ebbc49662ceaceda9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 28, 306895322071537248, NULL, 2, 'answer', '2164f4bccd993e4d67b2040bd8353629', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 29, 306895322071537248, NULL, 2, 'answer', '7cad05912f3141bf5bb9c364272434d6', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 30, 306895322071537248, NULL, 2, 'answer', '8a1971b51cd3a6cb16cce1501fce2a22', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 31, 306895322071537248, NULL, 2, 'answer', 'b31f0820b3dc7e5ad40757bd7ded2690', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 32, 306895322071537248, NULL, 2, 'answer', 'aef6b834163913adbeafabe5e2e4eabe', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 33, 306895322071537248, NULL, 2, 'answer', 'c520b1ba7ddad20e5d12286ca4cdfd06', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 34, 306895322071537248, NULL, 2, 'answer', '3ac89a29d146b77d76acb404e5998346', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 35, 306895322071537248, NULL, 2, 'answer', '4e1993c31d1bc964e68497b6f1c6ef59', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 36, 306895322071537248, NULL, 2, 'answer', '6c38d593efcb93c384a0892427c489e7', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 37, 306895322071537248, NULL, 2, 'answer', '3340ef2a802adc5ad143ee47bd5dd3e6', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 38, 306895322071537248, NULL, 2, 'answer', '27c4fd12d470138038de89e12cc00c4d', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 39, 306895322071537248, NULL, 2, 'answer', 'a419c49ebd646c4c9a69243313c22031', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 40, 306895322071537248, NULL, 2, 'answer', '88c64ba1b5155c142c03e1ba9abbb3b9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 41, 306895322071537248, NULL, 2, 'answer', 'b5eed3b7c81c22c193dd09d03c2e99b3', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 42, 306895322071537248, NULL, 2, 'answer', '223c1bd62e03f34691fca16fced77f56', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 43, 306895322071537248, NULL, 2, 'answer', 'a145fdf34f0054a0c7607d0238c5e78e', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 44, 306895322071537248, NULL, 2, 'answer', 'e0be4e40c100eb2f44326e6a9c552822', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 45, 306895322071537248, NULL, 2, 'answer', '852b0ca3066341a93e6dfb75be7bc15a', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 46, 306895322071537248, NULL, 2, 'answer', '134b311a274c281b6a7ab8f19cd0d3b7', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 47, 306895322071537248, NULL, 2, 'answer', 'd1a8f13e86f819164bfc019bfacdc60c', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 48, 306895322071537248, NULL, 2, 'answer', '23988e5de718f77d9aacf8b1fc014cfa', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 49, 306895322071537248, NULL, 2, 'answer', '4222f98dd501c22908aeddd68822a644', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 50, 306895322071537248, NULL, 2, 'answer', '2f1c165460f987484b7f425c5ee772a9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 51, 306895322071537248, NULL, 2, 'answer', 'e025765f2a4917dba25d6f6b7b5b9788', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 52, 306895322071537248, NULL, 2, 'answer', 'a48666cb75b139dd3d93c30ba0c6d4bf', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 53, 306895322071537248, NULL, 2, 'answer', '4b0ae1ba6c953158ebe24dc3c87a6a1d', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 54, 306895322071537248, NULL, 2, 'answer', '6c890091c192274a28853e08f7f50cd3', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 55, 306895322071537248, NULL, 2, 'answer', '817aeedd28ced50aa1e8e09e7c24cfa9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 56, 306895322071537248, NULL, 2, 'answer', 'cc735966a3dfdab622ff23e305722d21', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 57, 306895322071537248, NULL, 2, 'answer', 'b0438b60e3cce17431bcd4bf7ef55e66', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 58, 306895322071537248, NULL, 2, 'answer', 'cc5339c8626acf6c12dd58da3a9b1743', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 59, 306895322071537248, NULL, 2, 'answer', 'e3f38643874f3f63927f57dd19a1a8bc', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 60, 306895322071537248, NULL, 2, 'answer', 'a1bcc6092d62bdad550a574ff92fda67', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 61, 306895322071537248, NULL, 2, 'answer', '1cb502e01ccb3166e6c613fa2236767f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 62, 306895322071537248, NULL, 2, 'answer', '437ff14efb8878c4b1c609f95c1b5bf7', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 63, 306895322071537248, NULL, 2, 'answer', '491860e000617ffa00859d5477116f56', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 64, 306895322071537248, NULL, 2, 'answer', '54ff25b89477b41df36fc6fab120fae3', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 65, 306895322071537248, NULL, 2, 'answer', '2a0433a7a192c1d871e103ec298140b8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 66, 306895322071537248, NULL, 2, 'answer', '230b96f7e2a35c6c87b2e9190bafa54f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_learners VALUES ('ada', 3);
INSERT INTO graspkit_learners VALUES ('bob', 3);
INSERT INTO graspkit_learners VALUES ('cy', 3);
INSERT INTO graspkit_learners VALUES ('eve', 3);
INSERT INTO graspkit_learners VALUES ('zoë', 3);
INSERT INTO graspkit_schema_version VALUES (3);
INSERT INTO graspkit_signing_key VALUES ('dcfbd18f7009022b75a61da58753bcb8450cc24ed99bca3c1c9a9b5bdbbb3d72');
INSERT INTO graspkit_snapshots VALUES ('zoë', '77ab72e9f10f347b2bf09a313bc170d9', 'kept', 66, 306895322071537248, '{"met":{"concepts":[":kept:b",":kept:c",":kept:a"],"problems":[],"sections":[],"profiles":[]},"compared":[],"digest":"6554c6af079b3182f643040408176a5d"}
{"checkpoint":{"learner":"zoë","knowledge":{"records":{"a":{"stage":3,"odds":16.562500000000004,"streak":3,"unaided_right":3,"last_at":1772442000.0,"claimed_at":1772442000.0,"earned_at":1772442000.0,"guessing_ratio":Infinity,"guessing_count":1,"last_guess":0.0,"first_answers":"111","memory":[0.0,20514.375,1.0,20514.375],"due":1772505673.8273358,"only_problem":"","history":[3.0,3.0,1772442000.0,0.0,0.657,0.0,0.9318840591180574,0.5992236661906181,0.6380821770239462,0.42382253346087784]},"b":{"stage":1,"odds":0.7500000000000001,"streak":1,"effort":1,"unaided_right":1,"last_at":1772442000.0,"guessing_ratio":Infinity,"guessing_count":1,"last_guess":0.0,"first_answers":"1","only_problem":"","history":[1.0,4.0,1772442000.0,0.0,0.3,0.0,0.445961883836936,0.2470798820015472,0.445961883836936,0.2470798820015472]},"c":{"stage":1,"odds":0.3,"misses":44,"effort":44,"assisted":44,"helped":44,"last_at":1772442000.0,"guessing_ratio":0.000029520040711876394,"guessing_count":44,"last_guess":0.0,"first_answers":"00000000000000000000000000000000000000000000","history":[44.0,48.0,1772442000.0,0.0,0.39999993885319746,0.0,-7.988969466227335,1.5417387329337875,-2.037413323711835,0.3769853831100747]}},"mastered":["a"],"claimed":["a"],"ability":[48.0,0.33788565151080807,0.7412396460046417,-32.761257112761214,8.410208799237047,-14.127639035748475,2.970274005027023,-2.03741332356825,0.376985383196934]},"practice":{"unfinished":{"b":0,"c":0},"stuck":"c","struggles":{"c":{"tasks":44,"last_at":1772442000.0,"tasks_today":44,"setbacks_today":44,"last_was_setback":true}},"pace":[0.0,0.0,1772442000.0,1772442000.0,0.0]},"assessments":{},"attempts":{},"met":{},"setbacks":{"misses":44,"missed":["c"]},"count":51},"recent":[{"event":["zoë",2,"answer","e025765f2a4917dba25d6f6b7b5b9788","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","a48666cb75b139dd3d93c30ba0c6d4bf","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","4b0ae1ba6c953158ebe24dc3c87a6a1d","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","6c890091c192274a28853e08f7f50cd3","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","817aeedd28ced50aa1e8e09e7c24cfa9","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","cc735966a3dfdab622ff23e305722d21","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","b0438b60e3cce17431bcd4bf7ef55e66","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","cc5339c8626acf6c12dd58da3a9b1743","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","e3f38643874f3f63927f57dd19a1a8bc","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","a1bcc6092d62bdad550a574ff92fda67","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","1cb502e01ccb3166e6c613fa2236767f","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","437ff14efb8878c4b1c609f95c1b5bf7","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","491860e000617ffa00859d5477116f56","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","54ff25b89477b41df36fc6fab120fae3","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","2a0433a7a192c1d871e103ec298140b8","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","230b96f7e2a35c6c87b2e9190bafa54f","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]}],"horizon":"2026-03-02T09:00:00Z","count":66}');
INSERT INTO graspkit_transitions VALUES (1, NULL, 'kept', 'ada', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided', true, NULL);
INSERT INTO graspkit_transitions VALUES (2, NULL, 'kept', 'ada', 'b', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided', true, NULL);
INSERT INTO graspkit_transitions VALUES (3, NULL, 'kept', 'ada', 'c', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'repeated', true, NULL);
INSERT INTO graspkit_transitions VALUES (4, NULL, 'kept', 'ada', '', '', '', '2026-03-02T09:00:00+00:00', NULL, NULL, '["first", true, 1.0, 1]');
INSERT INTO graspkit_transitions VALUES (5, NULL, 'kept', 'bob', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement', true, NULL);
INSERT INTO graspkit_transitions VALUES (6, NULL, 'kept', 'bob', 'b', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement', true, NULL);
INSERT INTO graspkit_transitions VALUES (7, NULL, 'kept', 'bob', 'c', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement', true, NULL);
INSERT INTO graspkit_transitions VALUES (8, NULL, 'kept', 'cy', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'teacher', true, NULL);
INSERT INTO graspkit_transitions VALUES (9, NULL, 'kept', 'eve', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', NULL, true, NULL);
INSERT INTO graspkit_transitions VALUES (10, NULL, 'kept', 'eve', 'a', 'mastered', 'in_progress', '2026-03-02T09:00:00+00:00', NULL, true, NULL);
INSERT INTO graspkit_transitions VALUES (11, NULL, 'kept', 'zoë', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided', true, NULL);
INSERT INTO graspkit_transitions VALUES (12, NULL, 'kept', 'zoë', 'b', 'unstarted', 'in_progress', '2026-03-02T09:00:00+00:00', NULL, false, NULL);
INSERT INTO graspkit_transitions VALUES (13, NULL, 'kept', 'zoë', 'c', 'unstarted', 'in_progress', '2026-03-02T09:00:00+00:00', NULL, false, NULL);
INSERT INTO graspkit_versions VALUES (1, 'kept', '77ab72e9f10f347b2bf09a313bc170d9', '{"concepts":{"a":"0c0ce3979b45cc4e","b":"8e24a63b435af415","c":"2826281da8c8f6d3"},"exams":{":kept:first":"dda63aabec2e60d2"},"names":[":kept:a",":kept:b",":kept:c"],"problems":{"kept":{}},"profiles":{},"whole":"c23aa14cd6ff4cf0a8cc471b0ae20d9e"}');
SELECT pg_catalog.setval('graspkit_deploys_id_seq', 1, true);
SELECT pg_catalog.setval('graspkit_transitions_id_seq', 13, true);
SELECT pg_catalog.setval('graspkit_versions_id_seq', 1, true);
ALTER TABLE ONLY graspkit_builds
    ADD CONSTRAINT graspkit_builds_pkey PRIMARY KEY (learner, scope);
ALTER TABLE ONLY graspkit_concept_rows
    ADD CONSTRAINT graspkit_concept_rows_pkey PRIMARY KEY (learner, scope, concept, layer);
ALTER TABLE ONLY graspkit_deploys
    ADD CONSTRAINT graspkit_deploys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY graspkit_enrolments
    ADD CONSTRAINT graspkit_enrolments_pkey PRIMARY KEY (learner, course);
ALTER TABLE ONLY graspkit_events
    ADD CONSTRAINT graspkit_events_pkey PRIMARY KEY (learner, number);
ALTER TABLE ONLY graspkit_learners
    ADD CONSTRAINT graspkit_learners_pkey PRIMARY KEY (learner);
ALTER TABLE ONLY graspkit_schema_version
    ADD CONSTRAINT graspkit_schema_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY graspkit_signing_key
    ADD CONSTRAINT graspkit_signing_key_pkey PRIMARY KEY (secret);
ALTER TABLE ONLY graspkit_snapshots
    ADD CONSTRAINT graspkit_snapshots_pkey PRIMARY KEY (learner, fingerprint);
ALTER TABLE ONLY graspkit_transitions
    ADD CONSTRAINT graspkit_transitions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY graspkit_versions
    ADD CONSTRAINT graspkit_versions_pkey PRIMARY KEY (id);
ALTER TABLE graspkit_learners
    ADD CONSTRAINT upgrade_graspkit CHECK ((schema_version >= 3)) NOT VALID;
CREATE INDEX graspkit_builds_in_exams ON graspkit_builds USING btree (scope, exam_ends_at) WHERE (exam_ends_at IS NOT NULL);
CREATE INDEX graspkit_deploys_by_version ON graspkit_deploys USING btree (scope, version, id);
CREATE INDEX graspkit_deploys_in_order ON graspkit_deploys USING btree (scope, id);
CREATE UNIQUE INDEX graspkit_events_by_id ON graspkit_events USING btree (learner, id);
CREATE UNIQUE INDEX graspkit_events_by_opportunity ON graspkit_events USING btree (learner, opens) WHERE (opens IS NOT NULL);
CREATE INDEX graspkit_events_of_old_formats ON graspkit_events USING btree (problem, learner) WHERE ((version < 3) AND (problem IS NOT NULL));
CREATE INDEX graspkit_rows_due ON graspkit_concept_rows USING btree (scope, review_due_at, learner) WHERE (review_due_at IS NOT NULL);
CREATE INDEX graspkit_rows_stuck ON graspkit_concept_rows USING btree (scope, learner) WHERE (stuck_reason IS NOT NULL);
CREATE INDEX graspkit_transitions_by_learner ON graspkit_transitions USING btree (learner);
CREATE INDEX graspkit_transitions_in_order ON graspkit_transitions USING btree (course, "position", id);
CREATE INDEX graspkit_versions_by_name ON graspkit_versions USING btree (scope, version);
