"""Free drawing: phones get a live prediction for any digit. The gallery shows the drawings of all rounds."""

from webapp.room.activities.base.gallery import GalleryActivity, GallerySettings
from webapp.room.drawings import Drawing


class FreeDrawing(GalleryActivity[GallerySettings]):
    settings_type = GallerySettings

    @property
    def needs_guests(self) -> bool:
        return False

    @property
    def live_model(self) -> str:
        return self.submission_model

    def includes_drawing(self, drawing: Drawing) -> bool:
        return True
