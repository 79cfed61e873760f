"""What a refresh keeps of the cache, and what it leaves alone."""

import sys
from datetime import timedelta

from support.transcripts import START, Claude


def test_a_scan_that_finds_nothing_new_writes_nothing(home):
    for _ in range(5):
        Claude(home).turn("hello")
    home.run("scan")

    def written():
        return {path: path.stat().st_mtime_ns for path in home.cache.rglob("*") if path.is_file()}

    before = written()
    home.run("scan")
    assert written() == before


def test_damage_is_reported_until_it_is_mended(home):
    damaged, other = Claude(home).turn("one"), Claude(home).turn("two")
    whole = damaged.path.read_bytes()
    damaged.append_bytes(b"{broken\n").turn("more")

    def skipped():
        return sum(report["skipped_lines"] for report in home.json("scan")["providers"])

    assert skipped() == skipped() == 1
    other.turn("again")
    assert skipped() == 1
    damaged.path.write_bytes(whole)
    assert skipped() == 0


def test_changed_rows_take_their_places_among_the_others(home):
    sessions = [Claude(home, start=START + timedelta(hours=hour)).turn("hello") for hour in range(40)]
    sessions[20].subagent().turn("hidden from lists")
    home.run("scan")
    sessions.pop(7).path.unlink()
    sessions[3].clock += timedelta(hours=22, minutes=30)
    sessions[3].turn("again")
    sessions.append(Claude(home, start=START + timedelta(hours=11, minutes=30)).turn("new"))
    assert home.ids() == [session.id for session in sorted(sessions, key=lambda s: s.clock, reverse=True)]
    assert len(home.ids("--hidden")) == len(sessions) + 1


def test_a_refresh_that_is_not_to_be_saved_writes_nothing_with_the_sieve_off(home):
    Claude(home).turn("hello")
    home.configure("[search]\nsieve = false\n")
    program = (
        "from sessctl.history import History, RefreshOptions;"
        "print(len(list(History().index(RefreshOptions(save=False)).sessions())))"
    )
    assert home.execute([sys.executable, "-c", program]).stdout == "1\n"
    assert not (home.cache / "summaries").exists()
