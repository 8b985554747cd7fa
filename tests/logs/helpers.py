"""Small logs, written out and read back."""

import pytest

from graspkit.analysis import read_log
from graspkit.errors import DataError

CLEAN = "learner,skill,correct\nada,add,1\nada,sub,0\nbo,add,0\n"
CLEAN_ROWS = [("ada", ["add"], True), ("ada", ["sub"], False), ("bo", ["add"], False)]


def rows(log, *columns):
    return log.frame.select(columns or ("learner", "concepts", "correct")).rows()


def column(log, name):
    return log.frame[name].to_list()


def dropped(log):
    return {each.reason: each.count for each in log.dropped}


def refusal(source, **options):
    with pytest.raises(DataError) as caught:
        read_log(source, **options)
    return str(caught.value)
