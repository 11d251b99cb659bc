"""Guest actions over HTTP."""

import re


def post_guest_action(phone, action, **fields):
    return phone.client.post(f"/play/activity/{phone.get_activity_id()}/{action}", data=fields)


def post_vote(phone, choice):
    """Vote for `choice` on the question that `phone` shows."""
    return post_guest_action(
        phone, "vote", choice=choice, question=re.search(r'name="question" value="(\d+)"', phone.get_fragment())[1]
    )


def extract_saved_choice(markup):
    match = re.search(r'class="saved"><input [^>]*value="(\w+)"', markup)
    return match and match[1]


def strip_version(markup):
    return re.sub(r'name="seen" value="[^"]*"', "", markup)
