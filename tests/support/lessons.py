"""Start a lesson over HTTP, whatever the room already holds."""

import re


def get_start_fields(form_html, choice="same"):
    """Return the fields that the form at /lessons/NAME/restart submits for `choice`, "same" or "new"."""
    return dict(re.findall(r'name="(step|group)" value="(.*?)"', form_html)) | {"class": choice}


def start_lesson(page, url, name, step_number=1):
    """Start lesson `name` for the same class, and open the step in the browser `page`."""
    form_url = f"{url}/lessons/{name}/restart"
    fields = get_start_fields(page.request.get(f"{form_url}?step={step_number}").text())
    assert page.request.post(form_url, form=fields).ok
    page.goto(f"{url}/lessons/{name}/{step_number}")
    return page
