import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols import control
from protocols.control import ControlError


@given(st.text(), st.dictionaries(st.text(), st.none() | st.integers() | st.text(), max_size=3))
def test_requests_and_results_cross_as_one_line(action, arguments):
    line = control.encode_request(action, arguments)
    assert line.index(b"\n") == len(line) - 1
    assert control.decode_request(line) == (action, arguments)
    assert control.decode_result(control.encode_result(arguments)) == arguments


def test_arguments_are_optional():
    assert control.decode_request(b'{"version": 1, "action": "status"}') == ("status", {})


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b"", "not a line of JSON"),
        (b"\xff", "not a line of JSON"),
        pytest.param(b"[" * 60_000, "not a line of JSON", id="too deep"),
        (b"[]", "version 1"),
        (b'{"version": 2, "action": "status"}', "version 1"),
        (b'{"version": 1, "action": 1}', "needs a"),
        (b'{"version": 1, "action": "status", "arguments": []}', "needs a"),
    ],
)
@pytest.mark.parametrize("decode", [control.decode_request, control.decode_result])
def test_a_bad_line_is_refused_with_a_reason(decode, line, complaint):
    with pytest.raises(ControlError, match=complaint):
        decode(line)


def test_the_daemons_refusal_is_raised():
    with pytest.raises(ControlError, match="no such seat"):
        control.decode_result(control.encode_error("no such seat"))
