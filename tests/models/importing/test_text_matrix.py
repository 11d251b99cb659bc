import pytest

from webapp.errors import InputError
from webapp.models.importing.text_matrix import parse_matrix

MATRIX = [[0.5, -1.25, 2e-5], [3.0, 0.0, -0.75]]
TEXTS = {
    "savetxt": "5.0e-01 -1.25e+00 2.0e-05\n3.0e+00 0.0e+00 -7.5e-01\n",
    "savetxt with a header": "# (2, 3)\n0.5,-1.25,2e-05\n3,0,-0.75\n",
    "aligned": "  0.5  -1.25  2e-05 \n  3.0   0.00  -0.75 \n",
    "comma and space": "0.5, -1.25, 2e-05,\n3, 0, -0.75,\n",
    "csv module on Windows": "0.5,-1.25,2e-05\r\r\n3.0,0.0,-0.75\r\r\n",
    "pandas": ",0,1,2\n0,0.5,-1.25,2e-05\n1,3.0,0.0,-0.75\n",
    "pandas without an index": "0,1,2\n0.5,-1.25,2e-05\n3.0,0.0,-0.75\n",
    "pandas without a header": "0,0.5,-1.25,2e-05\n1,3.0,0.0,-0.75\n",
    "pandas twice": ",Unnamed: 0,0,1,2\n0,0,0.5,-1.25,2e-05\n1,1,3.0,0.0,-0.75\n",
    "pandas reformatted": ",0.00,1.00,2.00\n0.00,0.5,-1.25,2e-05\n1.00,3.0,0.0,-0.75\n",
    "R": '"","V1","V2","V3"\n"1",0.5,-1.25,2e-05\n"2",3,0,-0.75\n',
    "labelled": "My weights\n\nneuron,a,b,c\nh0,0.5,-1.25,2e-05\nh1,3,0,-0.75\n",
    "German spreadsheet": "\ufeff0,5;-1,25;2,00E-05\r\n3;0;-0,75\r\n;;\r\n",
    "quoted decimal commas": '"0,5","-1,25","2E-05"\n3,0,"-0,75"\n',
    "tabs": "0,5\t−1,25\t2E-05\r3\t0\t−0,75",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("writer", TEXTS)
def test_parses_matrix_from_each_writer(writer, encoding):
    assert parse_matrix(TEXTS[writer].lstrip("\ufeff" * (encoding == "utf-16")).encode(encoding)).tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,0,0", [0, 0, 0]),
        ("0\n0\n0", [0, 0, 0]),
        ("0.0\n0.5\n1.5", [0, 0.5, 1.5]),
        (",0\n0,0.5\n1,1.5", [0.5, 1.5]),
        ("0\n0.5\n1.5", [0.5, 1.5]),
        (",0,1\n0,0.0,1.5", [0, 1.5]),
    ],
)
def test_tells_zero_values_from_header_and_index_in_vector(text, expected):
    assert parse_matrix(text.encode()).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.1,0.2,0.3\n\n0.4,0.5", "2 on line 3, but 3 on line 1"),
        ("0.1,,0.3\n0.4,0.5,0.6", "Line 1 contains ''"),
        ("0.1,0.2,0.3\n#VALUE!,0.5,0.6", "Line 2 contains '#VALUE!'"),
    ],
)
def test_error_names_line_of_bad_row(text, message):
    with pytest.raises(InputError, match=message):
        parse_matrix(text.encode())
