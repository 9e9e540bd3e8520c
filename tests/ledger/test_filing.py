import pytest
from row_factory import document, edited, fault, row

from framegate.errors import FramegateError
from framegate.ledger.codec import load_row, row_from
from framegate.ledger.store import deliver_row


def row_with(edits):
    return row_from(edited(document(), edits))


def test_out_never_replaces_a_row_of_the_ledger(tmp_path):
    filed, _ = deliver_row(tmp_path, row(), None)
    with pytest.raises(FramegateError, match="is in the ledger, and exists"):
        deliver_row(tmp_path, row(["other"]), filed)
    assert load_row(filed) == row()


def test_out_puts_no_unfit_row_in_the_ledger(tmp_path):
    with pytest.raises(FramegateError, match="lever 'blur' pulled"):
        deliver_row(tmp_path, row_with({"mutation": "blur"}), tmp_path / "ledger/new.json")
    assert not any(tmp_path.iterdir())


def test_a_video_that_does_not_pair_with_its_frames_is_filed_only_if_accepted(tmp_path):
    path, [note] = deliver_row(tmp_path, row_with(fault()), None)
    assert (path, "length or size differs" in note, any(tmp_path.iterdir())) == (None, True, False)
    path, notes = deliver_row(tmp_path, row_with(fault(accepted=True)), None)
    assert (path.parent.name, notes) == ("ledger", [])
