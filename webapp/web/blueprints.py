"""The blueprint of every page."""

from webapp.web.pages.bits.routes import blueprint as bits
from webapp.web.pages.data.routes import blueprint as data
from webapp.web.pages.draw.routes import blueprint as draw
from webapp.web.pages.glossary.routes import blueprint as glossary
from webapp.web.pages.joining.routes import blueprint as joining
from webapp.web.pages.kiosk.routes import blueprint as kiosk
from webapp.web.pages.learn.routes import blueprint as learn
from webapp.web.pages.lessons.routes import blueprint as lessons
from webapp.web.pages.models.routes import blueprint as models
from webapp.web.pages.notebook_download.routes import blueprint as notebook_download
from webapp.web.pages.play.routes import blueprint as play
from webapp.web.pages.room.routes import blueprint as room
from webapp.web.pages.train.routes import blueprint as train

PAGES = (draw, bits, data, learn, notebook_download, glossary, train, models, joining, play, room, lessons)
# The first blueprint with a rule for "/" handles it. access/kiosk.py refuses the routes of the others.
KIOSK_PAGES = (kiosk, *PAGES)
