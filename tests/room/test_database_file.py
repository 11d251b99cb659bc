from tests.support.drawings import DIGITS, transform_strokes
from webapp.room.database_file import is_damaged


def test_invalid_json_in_strokes_is_detected(room, phone):
    phone.send_drawing(transform_strokes(DIGITS[7], x=987654000))
    room.database.close()
    path = room.database.path
    assert not is_damaged(path)
    path.write_bytes(path.read_bytes().replace(b"987654", b"abcdef"))
    assert is_damaged(path)
