import pytest

from webapp import create_app


@pytest.mark.parametrize(
    ("header", "code"),
    [("de-AT,en;q=0.8", "de"), ("ja,fr-CA;q=0.9,en;q=0.5", "fr"), ("es-419", "es"), ("ja", "en"), ("de;q=0,*", "en")],
)
def test_accept_language_header_selects_the_language(client, header, code):
    assert f'<html lang="{code}"' in client.get("/bits", headers={"Accept-Language": header}).text


def test_language_cookie_applies_only_to_its_client(app):
    one, other, german = app.test_client(), app.test_client(), {"Accept-Language": "de"}
    one.get("/bits?lang=fr", headers=german)
    one.get("/bits?lang=nonsense", headers=german)
    assert '<html lang="fr"' in one.get("/data", headers=german).text
    assert '<html lang="de"' in other.get("/data", headers=german).text


def test_errors_and_numbers_are_localized_except_in_the_api(client):
    english = client.get("/api/bits/12").json
    page = client.get("/train?examples=70000&lang=de").text
    assert ("60.000" in page, "70.000" in page, "too many" in page) == (True, True, False)
    assert client.get("/api/bits/12?lang=de", headers={"Accept-Language": "de"}).json == english


def test_po_file_in_the_data_directory_adds_a_language(data_dir, caplog):
    (data_dir / "translations").mkdir(parents=True)
    lines = [
        'msgid "The recipe"\nmsgstr "La ricetta è"',
        'msgid "Language"\nmsgstr "La \\"lingua\\""',
        'msgid "Download %(name)s"\nmsgstr "Scarica %(nome)s"',
        'msgid "Models"\nmsgstr "<script>Modelli"',
    ]
    (data_dir / "translations/it.po").write_text("\n\n".join(lines), "utf-8-sig", newline="\r\n")
    (data_dir / "translations/it - Copy.po").touch()
    page = create_app(data_dir).test_client().get("/train", headers={"Accept-Language": "it-IT"}).text
    for expected in '<html lang="it"', "Italiano", "La ricetta è", 'aria-label="La “lingua”: IT"', "Download classic":
        assert expected in page
    assert "Modelli" not in page
    assert ("it.po, line 7" in caplog.text, "it - Copy.po is skipped" in caplog.text) == (True, True)


def write_catalog(data_dir, code, header, encoding="utf-8"):
    (data_dir / "translations").mkdir(parents=True)
    text = f'msgid ""\nmsgstr "{header}\\n"\n\nmsgid "Language"\nmsgstr "Język"\n'
    (data_dir / f"translations/{code}.po").write_text(text, encoding)


@pytest.mark.parametrize(
    ("header", "encoding", "cause"),
    [
        ("Content-Type: text/plain; charset=ASCII", "utf-8", "charset=ascii; expected charset=UTF-8"),
        ("Content-Type: text/plain; charset=UTF-9", "utf-8", "charset=utf-9; expected charset=UTF-8"),
        ("Content-Type: text/plain; charset=UTF-8", "cp1250", "not UTF-8"),
        ("Content-Type: text/plain; charset=UTF-8", "utf-16", "not UTF-8"),
        ("Plural-Forms: nplurals=2; plural=(n $ 1);", "utf-8", "plural form"),
        ("Plural-Forms: nplurals=2; plural=n/0;", "utf-8", "division by zero"),
    ],
)
@pytest.mark.parametrize("code", ["pl", "de"])
def test_unreadable_catalog_is_logged_and_pages_stay_in_english(data_dir, caplog, code, header, encoding, cause):
    write_catalog(data_dir, code, header, encoding)
    page = create_app(data_dir).test_client().get("/bits", headers={"Accept-Language": code})
    assert page.status_code == 200 and '<html lang="en"' in page.text
    assert f"{code}.po is skipped" in caplog.text and cause in caplog.text


@pytest.mark.parametrize("tag", ["sr-rs", "SR-RS", "sr_RS", "sr", "sr-BA"])
def test_regional_catalog_matches_any_case_and_other_regions(data_dir, tag):
    write_catalog(data_dir, "sr_RS", "Content-Type: text/plain; charset=UTF-8")
    client = create_app(data_dir).test_client()
    assert "Język" in client.get("/bits", headers={"Accept-Language": f"{tag},en;q=0.5"}).text
    client.get(f"/bits?lang={tag}")
    assert "Język" in client.get("/bits").text
