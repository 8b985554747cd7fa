"""The xAPI identifiers that graspkit both writes and reads."""

ANSWERED = "http://adlnet.gov/expapi/verbs/answered"
VOIDED = "http://adlnet.gov/expapi/verbs/voided"
SKIPPED = "http://id.tincanapi.com/verb/skipped"
INTERACTION = "http://adlnet.gov/expapi/activities/cmi.interaction"
OBJECTIVE = "http://adlnet.gov/expapi/activities/objective"
COURSE = "http://adlnet.gov/expapi/activities/course"
# Followed by the name of an event's field.
EXTENSION = "urn:graspkit:xapi:"
