"""The route of the notebook download."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, Response

from webapp.datasets import mnist
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.explain.learning.notebook_source import NOTEBOOK_PATH
from webapp.web import assets
from webapp.web.access.roles import Role, require_role

blueprint = Blueprint("notebook_download", __name__)

ARCHIVE_NAME = "glassnet-notebook"
CSV_ROW_COUNTS: dict[mnist.SplitName, int] = {"train": 100, "test": 10}


@blueprint.get("/notebook")
@require_role(Role.GUEST)
def download_notebook() -> Response:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", strict_timestamps=False) as archive:
        archive.write(assets.ASSET_ROOT / "docs/notebook.ipynb", f"{ARCHIVE_NAME}/notebook.ipynb")
        # In a subdirectory, or it would shadow Jupyter's package of the same name.
        archive.write(NOTEBOOK_PATH, f"{ARCHIVE_NAME}/network/notebook.py")
        for split, row_count in CSV_ROW_COUNTS.items():
            text = "".join(format_csv_lines(mnist.first_digits(split, row_count)))
            archive.writestr(f"{ARCHIVE_NAME}/data/mnist_{split}_{row_count}.csv", text, ZIP_DEFLATED)
        for path in sorted(mnist.MNIST_DIRECTORY.iterdir()):
            archive.write(path, f"{ARCHIVE_NAME}/data/{path.name}")
    headers = {"Content-Disposition": f"attachment; filename={ARCHIVE_NAME}.zip"}
    return Response(buffer.getvalue(), headers=headers, mimetype="application/zip")
