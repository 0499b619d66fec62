"""The ways in which people write a date or a time of day."""

import re

MONTH = r"(?:jan|feb|fév|m[aä]r|apr|avr|ma[yi]|ju[nil]|aug|aoû|sep|o[ck]t|nov|d[eé][cz])[^\W\d]{0,6}\.?"
DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\. ?\d\d?\. ?\d\d(?:\d\d)?|\d{4}[-/]\d\d"
    rf"|\d\d?/\d{{4}}|\d{{4}}[- ]?[QW]\d\d?|Q\d[- ]\d{{4}}|\d{{4}}年\d\d?月(?:\d\d?日)?|\d{{8}}(?=T)"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- ]?{MONTH}(?:,?[- ]?\d\d(?:\d\d)?)?"
    rf"|{MONTH}[- ]\d{{1,4}}(?:st|nd|rd|th)?(?:,? \d{{4}})?"
)
TIME = r"(?:\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]m)(?: ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?"
WHEN = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:{DAY})(?:(?:T|,? +)(?:{TIME}|(?<=T)\d{{6}}Z?))?|{TIME}",
    re.IGNORECASE,
)
