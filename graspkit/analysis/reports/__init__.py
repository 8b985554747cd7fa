"""Shows what "mastered" rests on.

`rules` compares the evidence rules on a log, `outcomes` compares estimates with a later test, and
`reports` writes either as a page. Both studies walk `pairs` and take their `intervals` from here.
"""
