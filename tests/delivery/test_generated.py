import pytest
from delivery_cases import judge, make_case


@pytest.mark.parametrize("number", range(90))
def test_a_generated_case_is_judged_rightly(tmp_path, number):
    result = judge(make_case(7, number, small=True), tmp_path)
    assert result.right or (result.drowned and not result.named), result
