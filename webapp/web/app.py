"""The application factory."""

from importlib import import_module

from flask import Flask
from flask_compress import Compress
from jinja2 import StrictUndefined

from webapp.models.store import BUNDLED_MODELS, load_bundled_model
from webapp.preprocessing.photos.image_file import MAX_BYTES
from webapp.web import api, assets, error_handlers, languages
from webapp.web.access import guards, kiosk, roles
from webapp.web.app_state import AppState
from webapp.web.blueprints import KIOSK_PAGES, PAGES
from webapp.web.figures import images
from webapp.web.server_options import ServerOptions


def build_app(options: ServerOptions) -> Flask:
    app = Flask(
        "glassnet",
        root_path=str(assets.ASSET_ROOT),
        static_folder="static",
        static_url_path=f"/static/{assets.compute_asset_version()}",
    )
    app.config.update(
        MAX_CONTENT_LENGTH=guards.MAX_TEXT_BYTES,
        MAX_FORM_MEMORY_SIZE=guards.MAX_TEXT_BYTES,
        SEND_FILE_MAX_AGE_DEFAULT=assets.CACHE_SECONDS,
        COMPRESS_ALGORITHM="gzip",
        COMPRESS_LEVEL=2,
        COMPRESS_MIMETYPES=["text/html", "text/css", "text/javascript", "image/svg+xml"],
        # A smaller response already fits in one packet.
        COMPRESS_MIN_SIZE=1_400,
        COMPRESS_STREAMS=False,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters.update(grey=images.render_grayscale, signed=images.render_diverging)
    app.jinja_env.globals.update(max_file_bytes=MAX_BYTES)

    state = app.extensions["glassnet"] = AppState(options)
    for name in BUNDLED_MODELS:
        load_bundled_model(name)
    if options.allows_guests:
        # Importing SciPy during the first upload would stall every other request.
        import_module("webapp.preprocessing.photos.clean_up")

    if options.kiosk:
        # after_request functions run in reverse order of registration, so this one runs last.
        app.after_request(kiosk.drop_cookies)
    languages.init_app(app, state.data_dir)
    app.before_request(guards.check_host_and_origin)
    app.before_request(kiosk.check_allowlist if options.kiosk else roles.check_role)
    app.before_request(guards.enforce_guest_rate_limit)
    Compress(app)
    app.after_request(assets.buffer_static_file)
    app.after_request(guards.add_security_headers)
    error_handlers.init_app(app)
    for blueprint in api.blueprint, *(KIOSK_PAGES if options.kiosk else PAGES):
        app.register_blueprint(blueprint)
    return app
