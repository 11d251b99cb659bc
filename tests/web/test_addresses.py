from contextlib import closing

import ifaddr
import pytest

from webapp import create_app


@pytest.fixture
def set_adapters(monkeypatch):
    def set_adapters(adapters):
        fake_adapters = [
            ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name)]) for name, address in adapters.items()
        ]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: fake_adapters)

    return set_adapters


def get_first_origin(state):
    return state.list_guest_addresses(8000)[0].origin


@pytest.mark.parametrize(
    "worst_to_best",
    [
        {"VirtualBox Host-Only Ethernet Adapter": "192.168.56.1", "Intel(R) Wi-Fi 6 AX201 160MHz": "10.4.0.17"},
        {"TAP-Windows Adapter V9": "10.8.0.2", "Realtek RTL8822CE 802.11ac PCIe Adapter": "172.20.10.3"},
        {"Hyper-V Virtual Ethernet Adapter": "192.168.80.1", "Realtek PCIe GbE Family Controller": "131.7.2.9"},
        {"Intel(R) Wireless-AC 9560": "10.4.0.17", "Microsoft Wi-Fi Direct Virtual Adapter #2": "192.168.137.1"},
        {"lo0": "127.0.0.1", "utun4": "10.9.0.2", "bridge100": "192.168.64.1", "en0": "172.20.10.2"},
        {"docker0": "172.17.0.1", "virbr0": "192.168.122.1", "wg0": "10.1.0.2", "enp3s0": "172.30.1.5"},
        {"wlan1": "169.254.3.3", "eth0": "192.168.0.4", "wlp2s0": "10.0.0.8"},
    ],
)
def test_most_reachable_address_ranks_first(room_app, set_adapters, worst_to_best):
    set_adapters(worst_to_best)
    assert get_first_origin(room_app.extensions["glassnet"]) == f"http://{[*worst_to_best.values()][-1]}:8000"


def test_chosen_address_survives_wipe_and_restart_until_adapter_is_removed(room_app, data_dir, set_adapters):
    set_adapters({"wlan0": "10.0.0.8", "eth0": "192.168.0.4"})
    with closing(room_app.extensions["glassnet"]) as state:
        state.set_guest_address("http://192.168.0.4:8123")
        state.room.keys.replace_join_code()
        state.room.wipe()
    with closing(create_app(data_dir, room=True).extensions["glassnet"]) as state:
        assert get_first_origin(state) == "http://192.168.0.4:8000"
        set_adapters({"wlan0": "10.0.0.8"})
        assert get_first_origin(state) == "http://10.0.0.8:8000"


@pytest.mark.parametrize(
    ("role", "expected_host", "guest_count"), [("presenter", "127.0.0.1", 0), ("stranger", "10.0.0.8", 1)]
)
def test_join_link_on_server_machine_adds_guest_unless_presenter(
    room_app, set_adapters, role, expected_host, guest_count
):
    set_adapters({"wlan0": "10.0.0.8"})
    browser = room_app.test_client()
    keys = room_app.extensions["glassnet"].room.keys
    if role == "presenter":
        browser.get(f"http://127.0.0.1:8000/presenter/{keys.create_link_token()}")
    address = f"http://10.0.0.8:8000/join/{keys.get_keys().join_key}"
    for _ in range(3):
        response = browser.get(address, headers={"Accept": "text/html"}, environ_base={"REMOTE_ADDR": "10.0.0.8"})
        if (address := response.location) == "/play":
            break
    assert (address, response.request.host, keys.count_guests()) == ("/play", f"{expected_host}:8000", guest_count)


def test_join_link_is_not_an_open_redirect(room_app, visitor):
    key = room_app.extensions["glassnet"].room.keys.get_keys().join_key
    assert visitor("stranger").get(f"/join/{key}?back=http://elsewhere.test").location == "/play"
