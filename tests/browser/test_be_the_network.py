from playwright.sync_api import expect


def test_nudge_retried_after_lost_response_applies_once(room_server, open_page):
    def drop_response(route):
        route.fetch()
        route.abort()

    presenter = open_page(room_server.presenter)
    phone = open_page(room_server.join, phone=True)
    presenter.get_by_role("button", name="Votes and games").click()
    presenter.get_by_role("button", name="Be the network").click()
    phone.route("**/nudge", drop_response, times=1)
    for expected in "1 step", "2 steps":
        # The first response to arrive is the retry's.
        with phone.expect_response("**/nudge"):
            phone.get_by_role("button", name="Raise my weight").tap()
        presenter.reload()
        expect(presenter.locator("dl .room-series dd").last).to_have_text(expected)
