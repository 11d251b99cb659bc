"""Routes of pairing: the presenter's dialog, and the page that its QR code opens on a phone."""

from dataclasses import dataclass

from flask import Blueprint, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.web.access.pairing import PAIRED_COOKIE, get_pairing
from webapp.web.access.roles import Role, get_server_port, require_role, set_auth_cookie
from webapp.web.app_state import get_app_state
from webapp.web.figures.qr import render_qr_code
from webapp.web.polling import redirect_htmx

blueprint = Blueprint("pairing", __name__)


@dataclass(frozen=True)
class PairingView:
    """An unclaimed offer has `url` and `qr_code`, a claimed one has `code`, and an expired one has none of them."""

    code: str | None = None
    url: str | None = None
    qr_code: str | None = None


@blueprint.get("/pairing")
def show_dialog() -> str:
    return render_template("lessons/pairing.html", view=_build_dialog_view())


@blueprint.post("/pairing/offer")
def create_offer() -> str:
    if not get_app_state().allows_guests:
        return render_template("lessons/phones_off.html")
    get_pairing().create_offer()
    return show_dialog()


@blueprint.post("/pairing/confirm")
def confirm_pairing() -> str:
    is_confirmed = get_pairing().confirm_offer(request.form.get("code", ""))
    return render_template("lessons/paired.html") if is_confirmed else show_dialog()


@blueprint.get("/pair/<key>")
@require_role(Role.STRANGER)
def show_phone_page(key: str) -> str:
    """The page claims the offer with a POST, because some camera apps GET a link to preview it."""
    return render_template("lessons/pair.html")


@blueprint.post("/pair/<key>")
@require_role(Role.STRANGER)
def claim_offer(key: str) -> ResponseReturnValue:
    """The phone polls this until the presenter confirms or replaces the offer."""
    pairing = get_pairing()
    cookie = request.cookies.get(PAIRED_COOKIE, "")
    if pairing.is_paired(cookie):
        return redirect_htmx(url_for("lessons.notes.show_page"))
    token = pairing.claim_offer(key)
    view = PairingView(code=pairing.get_code(token or cookie))
    response = make_response(render_template("lessons/pair_code.html", view=view))
    return set_auth_cookie(response, PAIRED_COOKIE, token) if token else response


def _build_dialog_view() -> PairingView:
    offer = get_pairing().offer
    if offer is None or offer.token:
        return PairingView(code=offer.code if offer else None)
    origin = get_app_state().list_guest_addresses(get_server_port())[0].origin
    url = origin + url_for(".show_phone_page", key=offer.key)
    return PairingView(url=url, qr_code=render_qr_code(url))
