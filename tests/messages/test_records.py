import pickle

import dendria as dn
from dendria._messages import Argument, Listing, message, sentences


def test_one_record_is_worded_for_python_and_for_the_shell():
    remedy = message("try", "Try {option}.", option=Argument("metric", "gower"))
    whole = sentences(message("text", "{column!r} is text.", column="metric='x'"), remedy)
    assert whole == "\"metric='x'\" is text. Try metric='gower'."
    assert whole.words("shell") == "\"metric='x'\" is text. Try --metric gower."


def test_braces_in_users_text_stay_text():
    names = Listing.of(["{count}", "{", "c"], most=2)
    assert message("names", "{names}.", names=names) == "{count}, { and 1 more."


def test_an_error_keeps_its_code_and_place_through_pickling():
    place = message("cell", "Row {row}, column {column!r}:", row=7, column="age")
    error = dn.InputError("bad", "{place} not a number.", place=place)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.code, copy.row, copy.column) == (dn.InputError, "bad", 7, "age")
    assert str(copy) == "Row 7, column 'age': not a number."
