-- pg_dump --inserts --no-owner, without its settings and schema names, so it loads into any schema.
CREATE TABLE graspkit_concept_states (
    learner text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    concept text NOT NULL COLLATE pg_catalog."C",
    course text NOT NULL,
    mastery_state text NOT NULL,
    p_learned double precision NOT NULL,
    consecutive_correct integer NOT NULL,
    total_attempts integer NOT NULL,
    last_attempt_at timestamp with time zone,
    review_due_at timestamp with time zone,
    basis text,
    wheel_spinning boolean NOT NULL
);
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
    basis text
);
CREATE SEQUENCE graspkit_transitions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE graspkit_transitions_id_seq OWNED BY graspkit_transitions.id;
ALTER TABLE ONLY graspkit_transitions ALTER COLUMN id SET DEFAULT nextval('graspkit_transitions_id_seq'::regclass);
INSERT INTO graspkit_concept_states VALUES ('ada', 'dd424a92f4b2783109359fc537512316', 'a', 'kept', 'mastered', 0.9868041237113402, 4, 4, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false);
INSERT INTO graspkit_concept_states VALUES ('ada', 'dd424a92f4b2783109359fc537512316', 'b', 'kept', 'mastered', 0.9868041237113402, 4, 4, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false);
INSERT INTO graspkit_concept_states VALUES ('ada', 'dd424a92f4b2783109359fc537512316', 'c', 'kept', 'mastered', 0.9430604982206405, 3, 3, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'repeated', false);
INSERT INTO graspkit_concept_states VALUES ('bob', 'dd424a92f4b2783109359fc537512316', 'b', 'kept', 'mastered', 0.99, 0, 2, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false);
INSERT INTO graspkit_concept_states VALUES ('bob', 'dd424a92f4b2783109359fc537512316', 'c', 'kept', 'mastered', 0.89892578125, 0, 1, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false);
INSERT INTO graspkit_concept_states VALUES ('bob', 'dd424a92f4b2783109359fc537512316', 'a', 'kept', 'mastered', 0.99, 0, 4, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'placement', false);
INSERT INTO graspkit_concept_states VALUES ('cy', 'dd424a92f4b2783109359fc537512316', 'a', 'kept', 'mastered', 0.8500000000001275, 0, 0, NULL, '2026-03-03 02:41:14+00', 'teacher', false);
INSERT INTO graspkit_concept_states VALUES ('cy', 'dd424a92f4b2783109359fc537512316', 'b', 'kept', 'unstarted', 0.1, 0, 0, NULL, NULL, NULL, false);
INSERT INTO graspkit_concept_states VALUES ('zoë', 'dd424a92f4b2783109359fc537512316', 'a', 'kept', 'mastered', 0.9430604982206405, 3, 3, '2026-03-02 09:00:00+00', '2026-03-03 02:41:14+00', 'unaided', false);
INSERT INTO graspkit_concept_states VALUES ('zoë', 'dd424a92f4b2783109359fc537512316', 'b', 'kept', 'in_progress', 0.42857142857142866, 1, 1, '2026-03-02 09:00:00+00', NULL, NULL, false);
INSERT INTO graspkit_concept_states VALUES ('zoë', 'dd424a92f4b2783109359fc537512316', 'c', 'kept', 'in_progress', 0.23076923076923075, 0, 60, '2026-03-02 09:00:00+00', NULL, NULL, true);
INSERT INTO graspkit_enrolments VALUES ('ada', 'kept', 'dd424a92f4b2783109359fc537512316');
INSERT INTO graspkit_enrolments VALUES ('bob', 'kept', 'dd424a92f4b2783109359fc537512316');
INSERT INTO graspkit_enrolments VALUES ('cy', 'kept', 'dd424a92f4b2783109359fc537512316');
INSERT INTO graspkit_enrolments VALUES ('zoë', 'kept', 'dd424a92f4b2783109359fc537512316');
INSERT INTO graspkit_events VALUES ('ada', 1, 2817376216150656678, '\x438ea8771f26c04deddc21d2ccf52891', 2, 'answer', 'a28dfd51d331df4f3f5d60567e28f061', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.406523623', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 2, 2817376216150656678, '\xdc5037a05e7200fb6a443632e971c179', 2, 'answer', '4adad73c994f8e350336b5444515c47d', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a2', 0, '1.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMiIsMCxudWxsXQ.413952306', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 3, 2817376216150656678, '\x2c1d14fff0eb383ffbdc59308d100d83', 2, 'answer', '123435e38f03a007bb79144e539f8e83', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '2.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMyIsMCxudWxsXQ.3933862540', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 4, 2817376216150656678, '\x107e35945b3f486e11d14c73c4f22ccd', 2, 'answer', '3feb999ab5b551f836df4b2405c63df3', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '3.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMSIsMCxudWxsXQ.4194885460', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 5, 2817376216150656678, '\x5857238df417771ecf5d12177885e706', 2, 'answer', '821a154112d741cb88963bbb3c918aa7', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '4.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMiIsMCxudWxsXQ.2000409161', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 6, 2817376216150656678, '\x530c1db8e38262d6093618d166539cce', 2, 'answer', '7281316586b4c5d09fe7ec50741fe1bd', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '5.WyJsZWFybiIsImtlcHQiLFsiYiJdLCJiMSIsMCxudWxsXQ.2007807388', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 7, 2817376216150656678, NULL, 2, 'exam_start', 'exam_start-588b44c221cfe4422cd5acdb', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","problems":["b2","a3"],"passing_score":0.5}');
INSERT INTO graspkit_events VALUES ('ada', 8, 2817376216150656678, '\x8ad5ea35ba7cadeddd737924acc3f706', 2, 'answer', 'aa7c02332501a2ae480974034bfefd1c', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '6.WyJleGFtIiwia2VwdCIsWyJiIl0sImIyIiwwLCJmaXJzdCJd.453263017', 'exam', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 9, 2817376216150656678, '\x9814d000c6dcd7a191623a17949d49d0', 2, 'answer', 'cf2543c9483bfb851f611888cdc0fd40', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '8.WyJleGFtIiwia2VwdCIsWyJhIl0sImEzIiwwLG51bGxd.4187749250', 'exam', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 10, 2817376216150656678, NULL, 2, 'exam_result', 'c56ab7b43b6d5ce2e8d766ff0a0c3f5d', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"section":"first","passed":true,"score":1.0,"sitting":"exam_start-588b44c221cfe4422cd5acdb"}');
INSERT INTO graspkit_events VALUES ('ada', 11, 2817376216150656678, '\x0401ca3a428b6615c81eea1fde44859c', 2, 'answer', '6ddd8171db438b9cd19f9db5c24818c9', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '10.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.2186422090', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 12, 2817376216150656678, NULL, 2, 'skip', '8a787304b232ac8844542dd6a6b5a807', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('ada', 13, 2817376216150656678, '\x5d3d2d89a625486f51d76b8e3ca43c42', 2, 'answer', 'ed120a687c624c80279e87b77a22576d', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '12.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.1372315472', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 14, 2817376216150656678, NULL, 2, 'skip', '12d5ac3153d03447bff4e1f22d53ff4b', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('ada', 15, 2817376216150656678, '\x1a17482dd908ef3482f0386fa18cba65', 2, 'answer', '656713ddb372ec2287b0065a7423122d', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '14.WyJsZWFybiIsImtlcHQiLFsiYyJdLCJzdGVwcyIsMCxudWxsXQ.4262515007', 'learn', NULL, true, 'none', '{"duration":12.5,"meta":{"device":"tablet"},"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('ada', 16, 2817376216150656678, NULL, 2, 'skip', 'f3d580f347d769063686e700f970764c', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, NULL, NULL, NULL, NULL, 'system', NULL);
INSERT INTO graspkit_events VALUES ('bob', 1, 2817376216150656678, NULL, 2, 'diagnostic_start', '07c1b3e4b63f53b140359df37af5423b', 'kept', 1772442000000000, 1772442000000000, false, '[]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"max_questions":60}');
INSERT INTO graspkit_events VALUES ('bob', 2, 2817376216150656678, '\x405e2ff32cbd09c7481b220d555a11bf', 2, 'answer', '957e8ead0efebcd083bad55cf6b75b59', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b1', 0, '1.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJiIl0sImIxIiwwLG51bGxd.2204264292', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 3, 2817376216150656678, '\xe9f9f8fcc96ae25fbc4f41134408efea', 2, 'answer', '5603c0009280e0a3089454e3cb199d1b', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', 'steps', 0, '2.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJjIl0sInN0ZXBzIiwwLG51bGxd.2802230831', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 4, 2817376216150656678, '\xaa4781c1917ca23e1666d7094318c804', 2, 'answer', '0c4f6bb7ebadba50234966653e3f2d7f', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'steps', 1, '3.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sInN0ZXBzIiwxLG51bGxd.2719891504', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 5, 2817376216150656678, '\x5e778ac4c157ff1bc257ddd900ceaf53', 2, 'answer', 'cada331e39b50b9b1d4cd55dac231429', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', 'b2', 0, '4.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJiIl0sImIyIiwwLG51bGxd.1506259343', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 6, 2817376216150656678, '\x98d2dc7f64ef999d8335fdb5e4f9d376', 2, 'answer', '71dbc6c29aa6f2f730bee11adbb30e51', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '5.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImExIiwwLG51bGxd.819712783', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 7, 2817376216150656678, '\x678f9511cd407133e7971cfc9af05a18', 2, 'answer', '98a9ee6a3b00b4d2055f4ad026363a03', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a2', 0, '6.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImEyIiwwLG51bGxd.4020498512', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 8, 2817376216150656678, '\x05c8a9607ec219538df62551a6db3303', 2, 'answer', '213699aac3f52d60d139d328028c0638', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a3', 0, '7.WyJkaWFnbm9zdGljIiwia2VwdCIsWyJhIl0sImEzIiwwLG51bGxd.1405891880', 'diagnostic', NULL, true, 'none', '{"selector":"guided","fast_forward":"remaining-mastered"}');
INSERT INTO graspkit_events VALUES ('bob', 9, 2817376216150656678, NULL, 2, 'diagnostic_result', 'b4fa69943b423272ce5a9ee0b3c3ba65', 'kept', 1772442000000000, 1772442000000000, false, '["a","b","c"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"p_learned":[0.99,0.99,0.89892578125]}');
INSERT INTO graspkit_events VALUES ('cy', 1, 2817376216150656678, NULL, 2, 'task_skip', '9b2e569563d47d81b8417e0498779c62', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', 'a1', 0, '0.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.2323980500', 'learn', NULL, NULL, NULL, '{"reason":"no sound"}');
INSERT INTO graspkit_events VALUES ('cy', 2, 2817376216150656678, NULL, 2, 'set_mastery', '0b8c0a6ad268fd5abaf7c88a8bd39567', 'kept', 1772442000000000, 1772442000000000, false, '["a","b"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"by":"teacher-7"}');
INSERT INTO graspkit_events VALUES ('cy', 3, 2817376216150656678, NULL, 2, 'reset', 'e81a2be649947e96c7a2376fc053221d', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"by":"teacher-7","reason":"too soon"}');
INSERT INTO graspkit_events VALUES ('zoë', 1, 2817376216150656678, NULL, 2, 'answer', 'right-0', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 2, 2817376216150656678, NULL, 2, 'answer', 'right-1', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 3, 2817376216150656678, NULL, 2, 'answer', 'right-2', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, true, 'none', '{"score":1.0}');
INSERT INTO graspkit_events VALUES ('zoë', 4, 2817376216150656678, NULL, 2, 'answer', 'wrong', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, false, 'none', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 5, 2817376216150656678, NULL, 2, 'void', 'void-c25be32a28d470f057d2a774', 'kept', 1772442000000000, 1772442000000000, false, '["a"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"target":"wrong","reason":"mis-keyed"}');
INSERT INTO graspkit_events VALUES ('zoë', 6, 2817376216150656678, '\x26defe1a2f6d5cd065b3f98cb16d0364', 2, 'answer', 'fbe17781896403608c12cd31795a864a', 'kept', 1772442000000000, 1772442000000000, false, '["b"]', NULL, NULL, NULL, NULL, 'visit', true, 'none', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 7, 2817376216150656678, NULL, 2, 'answer', '7b60bd804121d0b33438e7f0863e2c8b', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 8, 2817376216150656678, NULL, 2, 'answer', 'ffbe963f1d6516808e2f07b3816331be', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 9, 2817376216150656678, NULL, 2, 'answer', 'e2e7907d35ed9ea1bef02e5f516e7f10', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 10, 2817376216150656678, NULL, 2, 'answer', 'b2f34d9323cfbe6320cfc77ef0bbc142', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 11, 2817376216150656678, NULL, 2, 'answer', '2c24bc74c2f16e4fa51927c2bc5b33d6', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 12, 2817376216150656678, NULL, 2, 'answer', '3584a43ede3d02bfa85761e29853823a', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 13, 2817376216150656678, NULL, 2, 'answer', 'e445919899d9befbaddada466f64342a', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 14, 2817376216150656678, NULL, 2, 'answer', 'bb551110d7bc9f4b6f8c1935de5b3042', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 15, 2817376216150656678, NULL, 2, 'answer', '2db03d163f9688081851410d583fbe91', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 16, 2817376216150656678, NULL, 2, 'answer', '7623b9b953f1105297bf22b1b2960f43', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 17, 2817376216150656678, NULL, 2, 'answer', 'fb1010314ace56a623080b268e61e879', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 18, 2817376216150656678, NULL, 2, 'answer', 'a76d1d15b93b5bad8c7952a1e6a85ae2', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 19, 2817376216150656678, NULL, 2, 'answer', '92dea65f8c6be7f0234bd7f7c892afc0', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 20, 2817376216150656678, NULL, 2, 'answer', '768e1259965366825c14eb0ee8a37b49', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 21, 2817376216150656678, NULL, 2, 'answer', '0b60e6300581f59dd486f02e6a08294b', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 22, 2817376216150656678, NULL, 2, 'answer', '4d349399eac5cf664591f5e8633a9cd6', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 23, 2817376216150656678, NULL, 2, 'answer', '2b569dbb914e3ffb3e9ea122da992fd5', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 24, 2817376216150656678, NULL, 2, 'answer', '18c29b2793fd4195dafaf18d0c27f058', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 25, 2817376216150656678, NULL, 2, 'answer', 'c0ea30defdd20e72d29cef11b730d2c1', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 26, 2817376216150656678, NULL, 2, 'answer', 'd1d92f6ab0242c696b15fb1a031fabb4', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 27, 2817376216150656678, NULL, 2, 'answer', 'e30db08602d5bcc742c72486264793bb', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 28, 2817376216150656678, NULL, 2, 'answer', 'a3af741ff7ac56038d808159ea6c0ece', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 29, 2817376216150656678, NULL, 2, 'answer', '8c9d0c2c287a74fbb698e8af09fd10ed', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 30, 2817376216150656678, NULL, 2, 'answer', 'd503925f79326c039acac82db26f11b8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 31, 2817376216150656678, NULL, 2, 'answer', '39988953caf46a77a103ea8036a3a4c1', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 32, 2817376216150656678, NULL, 2, 'answer', 'bd2f1f36826eba80b03dae7954baffcc', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 33, 2817376216150656678, NULL, 2, 'answer', 'ce9c5b09e927adf9233e7e7047c81076', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 34, 2817376216150656678, NULL, 2, 'answer', 'b28385f5363c401ca66e4f8666621e99', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 35, 2817376216150656678, NULL, 2, 'answer', '2907d911ac434d151c3f655413016f94', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 36, 2817376216150656678, NULL, 2, 'answer', 'fd23ab465a29c67ade48b09cfdc2642b', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 37, 2817376216150656678, NULL, 2, 'answer', '9b117c7e04c1d06ea2da4513b11d41bd', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 38, 2817376216150656678, NULL, 2, 'answer', '2072849df0e33b924bd9af68ed44d88f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 39, 2817376216150656678, NULL, 2, 'answer', 'f8e812fe78d8206fe86fa0ab164b1de0', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 40, 2817376216150656678, NULL, 2, 'answer', '013e45060dc1f389c029be4ceb832b28', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 41, 2817376216150656678, NULL, 2, 'answer', '6cffc433a22085319e08d59c92c395f8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 42, 2817376216150656678, NULL, 2, 'answer', 'a0a1d6fed42f66fd60e0b90f3781f4f8', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 43, 2817376216150656678, NULL, 2, 'answer', '73a2e4764d77a6b52c6a094cc672570d', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 44, 2817376216150656678, NULL, 2, 'answer', 'f2d81aebe4700be0bf6712300ba8dacf', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 45, 2817376216150656678, NULL, 2, 'answer', '0661f73ea3cfb5250113b6a271879dcd', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 46, 2817376216150656678, NULL, 2, 'answer', 'fe87e62f2070c23a253371ff00f6bfec', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 47, 2817376216150656678, NULL, 2, 'answer', '824dc8b72b6f392f5eb9cbc971b6e5fc', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 48, 2817376216150656678, NULL, 2, 'answer', '1fc185482f0a2076752260d9e0635e83', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 49, 2817376216150656678, NULL, 2, 'answer', '7d3992c5dadcc035324ef28f9952ceef', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 50, 2817376216150656678, NULL, 2, 'answer', '1fd84dba2c5c746bd69010d6601e7df2', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 51, 2817376216150656678, NULL, 2, 'answer', '2022a78e2424e6317f883200c830c478', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 52, 2817376216150656678, NULL, 2, 'answer', 'bd470859d8d8b08f811d37d8772a88ec', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 53, 2817376216150656678, NULL, 2, 'answer', 'c752e1e81477de3ddc9a2233ee04434c', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 54, 2817376216150656678, NULL, 2, 'answer', '09c7e57e4bfc409b778a96610bfdd89f', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 55, 2817376216150656678, NULL, 2, 'answer', 'db2b25b6cb14d58e5dc7a11293e3287e', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 56, 2817376216150656678, NULL, 2, 'answer', 'e65ed9999e3884daff30e8b2e522379c', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 57, 2817376216150656678, NULL, 2, 'answer', '7f9a4e0dd725aa66c01062b429b2c974', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 58, 2817376216150656678, NULL, 2, 'answer', '197986e12a3eb5d07aa5f146856c0601', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 59, 2817376216150656678, NULL, 2, 'answer', 'e085bf11459b542992439bd4e97b3fd5', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 60, 2817376216150656678, NULL, 2, 'answer', '34b79eb10494993beb1604eb8be500a0', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 61, 2817376216150656678, NULL, 2, 'answer', '6d9c0028b19fe96cd223ed996e85ac21', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 62, 2817376216150656678, NULL, 2, 'answer', 'a6ab96e5bd417e001c9f3c953b211c35', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 63, 2817376216150656678, NULL, 2, 'answer', 'e40b8b9ca6080b992a758d453f988a7e', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 64, 2817376216150656678, NULL, 2, 'answer', '105092fbadf94d286e68e1ffcdd22701', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 65, 2817376216150656678, NULL, 2, 'answer', 'a5c0f841ec09b6322f2410c132b845fb', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_events VALUES ('zoë', 66, 2817376216150656678, NULL, 2, 'answer', '10872a59fb28d2e0e60a6b8f4c73e7e7', 'kept', 1772442000000000, 1772442000000000, false, '["c"]', NULL, NULL, NULL, NULL, NULL, false, 'hint', NULL);
INSERT INTO graspkit_learners VALUES ('ada', 2);
INSERT INTO graspkit_learners VALUES ('bob', 2);
INSERT INTO graspkit_learners VALUES ('cy', 2);
INSERT INTO graspkit_learners VALUES ('zoë', 2);
INSERT INTO graspkit_schema_version VALUES (2);
INSERT INTO graspkit_signing_key VALUES ('for the kept databases only');
INSERT INTO graspkit_snapshots VALUES ('zoë', 'dd424a92f4b2783109359fc537512316', 'kept', 66, 2817376216150656678, '{"checkpoint":{"learner":"zoë","knowledge":{"records":{"0":{"stage":3,"odds":16.562500000000004,"streak":3,"unaided_right":3,"last_at":1772442000.0,"memory":[0.0,20514.375,1.0,20514.375],"due":1772505673.8273358,"only_problem":"","history":[3.0,3.0,1772442000.0,0.0,0.657,0.0,1.0369029781357404,0.6629899682718188,0.7175441898011714,0.4733304988358553]},"1":{"stage":1,"odds":0.7500000000000001,"streak":1,"effort":1,"unaided_right":1,"last_at":1772442000.0,"only_problem":"","history":[1.0,4.0,1772442000.0,0.0,0.3,0.0,0.44670324311189713,0.24715945570521045,0.44670324311189713,0.24715945570521045]},"2":{"stage":1,"odds":0.3,"misses":52,"effort":52,"assisted":52,"last_at":1772442000.0,"history":[52.0,56.0,1772442000.0,0.0,0.3999999964750085,0.0,-41.27994680768917,8.399578715051842,-2.7673075937157945,0.469896246275487]}},"mastered":"0x1","claimed":"0x1","ability":[56.0,0.3401097293356914,0.7414783671156313,-39.79634058644153,9.309728139028875,-15.070337846706188,2.853136896330462,-2.0769670246528102,0.3514456462805422]},"place":{"unfinished":{"1":0,"2":0},"stuck":2},"assessments":{},"count":59},"recent":[{"event":["zoë",2,"answer","e085bf11459b542992439bd4e97b3fd5","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","34b79eb10494993beb1604eb8be500a0","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","6d9c0028b19fe96cd223ed996e85ac21","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","a6ab96e5bd417e001c9f3c953b211c35","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","e40b8b9ca6080b992a758d453f988a7e","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","105092fbadf94d286e68e1ffcdd22701","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","a5c0f841ec09b6322f2410c132b845fb","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]},{"event":["zoë",2,"answer","10872a59fb28d2e0e60a6b8f4c73e7e7","kept",1772442000000000,1772442000000000,false,"[\"c\"]",null,null,null,null,null,false,"hint",null]}],"horizon":"2026-03-02T09:00:00Z","count":66}');
INSERT INTO graspkit_transitions VALUES (5, NULL, 'kept', 'bob', 'b', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement');
INSERT INTO graspkit_transitions VALUES (6, NULL, 'kept', 'bob', 'c', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement');
INSERT INTO graspkit_transitions VALUES (7, NULL, 'kept', 'cy', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'teacher');
INSERT INTO graspkit_transitions VALUES (8, NULL, 'kept', 'zoë', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided');
INSERT INTO graspkit_transitions VALUES (9, NULL, 'kept', 'zoë', 'b', 'unstarted', 'in_progress', '2026-03-02T09:00:00+00:00', NULL);
INSERT INTO graspkit_transitions VALUES (10, NULL, 'kept', 'zoë', 'c', 'unstarted', 'in_progress', '2026-03-02T09:00:00+00:00', NULL);
INSERT INTO graspkit_transitions VALUES (1, 11, 'kept', 'ada', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided');
INSERT INTO graspkit_transitions VALUES (2, 12, 'kept', 'ada', 'b', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'unaided');
INSERT INTO graspkit_transitions VALUES (3, 13, 'kept', 'ada', 'c', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'repeated');
INSERT INTO graspkit_transitions VALUES (4, 14, 'kept', 'bob', 'a', 'unstarted', 'mastered', '2026-03-02T09:00:00+00:00', 'placement');
SELECT pg_catalog.setval('graspkit_transitions_id_seq', 14, true);
ALTER TABLE ONLY graspkit_concept_states
    ADD CONSTRAINT graspkit_concept_states_pkey PRIMARY KEY (learner, fingerprint, concept);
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
CREATE UNIQUE INDEX graspkit_events_by_id ON graspkit_events USING btree (learner, id);
CREATE UNIQUE INDEX graspkit_events_by_opportunity ON graspkit_events USING btree (learner, opens) WHERE (opens IS NOT NULL);
CREATE INDEX graspkit_states_due ON graspkit_concept_states USING btree (fingerprint, review_due_at, learner) WHERE (review_due_at IS NOT NULL);
CREATE INDEX graspkit_states_stuck ON graspkit_concept_states USING btree (fingerprint, learner) WHERE wheel_spinning;
CREATE INDEX graspkit_transitions_by_learner ON graspkit_transitions USING btree (learner);
CREATE INDEX graspkit_transitions_in_order ON graspkit_transitions USING btree (course, "position", id);
