"""200 phones vote within five seconds while they poll and the projector counts. Then they play Be the network."""

import asyncio
import random
import re
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.benchmarks.async_client import CONNECTIONS_PER_BROWSER
from tests.benchmarks.load import PHONE_COUNT, POLL_SECONDS, LoadTest
from tests.benchmarks.measurement import print_result
from tests.support.server import ROOM_OPTIONS, Server
from tests.support.voting import extract_saved_choice
from webapp.room.activities.be_the_network import MAX_COOLDOWN_SECONDS
from webapp.room.answers import AnswerStore
from webapp.room.database import Database
from webapp.web.sockets import raise_open_file_limit

VOTE_SECONDS, GAME_SECONDS = 5, 15
PROJECTOR_SECONDS = 0.5


class VotingLoadTest(LoadTest):
    async def start_activity(self, presenter, form):
        assert (await presenter.send_request("/room/activity", form)).status == 204
        self.activity = int(re.search(r'data-activity="(\d+)"', (await presenter.send_request("/play/poll")).text)[1])

    async def cast_vote(self, phone):
        """Every phone's poll brings the question in the same five seconds."""
        due, choice = time.perf_counter() + random.random() * VOTE_SECONDS, random.choice("ABC")
        await asyncio.sleep(due - time.perf_counter())
        request = phone.send_request(f"/play/activity/{self.activity}/vote", f"question=0&choice={choice}".encode())
        response = await self.time_request("vote", due, request)
        self.record_version(phone, response)
        if extract_saved_choice(response.text) == choice:
            self.acknowledged.add(phone)

    async def nudge_weight(self, due, phone):
        """When its cooldown ends, a phone fetches its buttons and taps one."""
        await self.time_request("end of cooldown", due, phone.send_request("/play/poll"))
        form = random.choice([b"direction=up", b"direction=down"])
        await self.time_request(
            "nudge", time.perf_counter(), phone.send_request(f"/play/activity/{self.activity}/nudge", form)
        )

    async def run(self, is_game):
        presenter = await self.open_link(self.server.presenter)
        await presenter.send_request("/room", htmx=False)
        phones = await asyncio.gather(*(self.join_room() for _ in range(PHONE_COUNT)))
        await self.start_activity(
            presenter, b"kind=be_the_network" if is_game else b"kind=vote&question=Which&choices=1&choices=2&choices=3"
        )
        self.end = time.perf_counter() + (GAME_SECONDS if is_game else VOTE_SECONDS)
        await asyncio.gather(
            self.repeat_action(PROJECTOR_SECONDS, self.poll_projector, presenter),
            *(self.repeat_action(POLL_SECONDS, self.poll_activity, phone) for phone in phones),
            *(
                self.repeat_action(1.3 * MAX_COOLDOWN_SECONDS, self.nudge_weight, phone)
                if is_game
                else self.cast_vote(phone)
                for phone in phones
            ),
        )


def measure_voting(is_game):
    with tempfile.TemporaryDirectory() as directory, Server(directory, *ROOM_OPTIONS) as server:
        load_test = VotingLoadTest(server, None)
        asyncio.run(asyncio.wait_for(load_test.run(is_game), 120))
        server.process.kill()
        server.process.wait()
        with closing(Database(Path(directory))) as database:
            stored_votes = AnswerStore(database).get_by_guest(load_test.activity)
    print(
        f"{PHONE_COUNT} phones " + (f"are the network for {GAME_SECONDS} s" if is_game else f"vote in {VOTE_SECONDS} s")
    )
    load_test.report_delays()
    assert {status for _, status in load_test.statuses} <= {200, 204}, load_test.statuses
    if not is_game:
        print_result("  Votes confirmed, and on disk after a kill -9", (len(load_test.acknowledged), len(stored_votes)))
        assert len(load_test.acknowledged) == len(stored_votes) == PHONE_COUNT


def run(options):
    raise_open_file_limit(PHONE_COUNT * CONNECTIONS_PER_BROWSER)
    measure_voting(is_game=False)
    measure_voting(is_game=True)
