"""Scenes drawn in blocks, with what a reader would say of them, so that each case is exact."""

import cv2
import numpy as np
import pytest

from drivers.camera.reader import Sight
from drivers.camera.tracking import Tracker
from drivers.readings import NoRead, Scan

FELT, SKIN, PAPER = 70, 150, 220


def table(shade=FELT):
    return np.full((480, 640), shade, np.uint8)


def felt(frames=3, shade=FELT):
    return [(table(shade), Sight(blank=True))] * frames


def card(payload, frames=3, *, x=320, library=True, conflict=(), stripe=PAPER):
    """With no payload, its barcode will not read."""
    frame = table()
    frame[150:, max(0, x - 150) : x + 150] = PAPER
    frame[180:230, x - 70 : x + 70 : 4] = stripe
    outline = np.array([[x - 70, 180], [x + 70, 180], [x + 70, 230], [x - 70, 230]], float)
    return [(frame, Sight(payload, outline, library, conflict))] * frames


def hand(frames, over=None):
    frame = (over[0][0] if over else table()).copy()
    frame[:300, 220:420] = SKIN
    return [(frame, Sight())] * frames


def sliding(payload):
    return [shot for x in (100, 200, 300, 400, 500) for shot in card(payload, 1, x=x)]


def readings(*scenes, position=None, lead_in=3):
    tracker = Tracker(["SA", "SK", "H2"], position)
    shots = [shot for scene in (felt(lead_in), *scenes) for shot in scene]
    return [r for n, (frame, sight) in enumerate(shots) for r in tracker.see(frame, sight, n / 30)]


def story(*scenes, lead_in=3):
    """A question mark follows a scan that may be a repeat."""
    return " ".join(
        "failed" if isinstance(reading, NoRead) else reading.payload + "?" * (not reading.once)
        for reading in readings(*scenes, lead_in=lead_in)
    )


def test_a_card_that_passes_is_one_scan_at_the_cameras_position():
    assert readings(sliding("SA"), felt(), position="player") == [Scan("SA", "player", once=True)]


def test_a_card_that_lies_in_view_is_one_scan():
    assert story(card("SA", 200), card(None, 100), card("SA", 10), felt()) == "SA"


@pytest.mark.parametrize("gap", [1, 3, 30])
def test_twins_with_empty_felt_between_are_two_cards(gap):
    assert story(card("SA"), felt(gap), card("SA"), felt()) == "SA SA"
    assert story(card("SA"), felt(gap + 2), card("SA"), felt(), lead_in=0) == "SA SA"


def test_twins_are_two_cards_when_the_light_changes_between_them():
    assert story(sliding("SA"), felt(shade=110), sliding("SA"), felt()) == "SA SA"


def test_a_twin_on_the_heels_of_the_first_is_counted_and_doubtful():
    assert story(sliding("SA"), sliding("SA"), felt()) == "SA SA?"


def test_different_cards_need_no_gap():
    assert story(sliding("SA"), sliding("SK"), card("H2", x=500), felt()) == "SA SK H2"


@pytest.mark.parametrize("frames", [2, 30, 200])
def test_a_hand_over_a_lying_card_does_not_deal_it_again(frames):
    assert story(card("SA"), hand(frames, over=card("SA")), card("SA"), felt()) == "SA"


def test_a_card_that_comes_out_from_under_a_hand_elsewhere_is_doubtful():
    assert story(card("SA"), hand(20, over=card("SA")), card("SA", x=400), felt()) == "SA SA?"


def test_a_sleeve_over_the_whole_view_makes_the_same_card_doubtful():
    assert story(card("SA"), felt(20, shade=20), card("SA")) == "SA SA?"


def test_one_black_frame_is_a_glitch():
    assert story(card("SA"), felt(1, shade=0), card("SA")) == "SA"


def test_hands_and_shadows_are_nothing():
    assert story(hand(30), felt(), felt(30, shade=40), felt()) == ""


def test_our_own_decoder_needs_two_frames_and_one_is_a_failed_read():
    assert story(card("SA", 2, library=False), felt()) == "SA"
    assert story(card("SA", 1, library=False), felt()) == "failed"


def test_one_frame_from_a_library_counts_once_the_card_has_gone():
    assert story(card("SA", 1)) == ""
    assert story(card("SA", 1), felt(), card("SA", 1), felt()) == "SA SA"


def test_frames_that_disagree_are_a_failed_read():
    assert story(card("SA", 1), card("SK", 1), card("SA", 1), felt()) == "failed"


def test_one_odd_frame_among_many_is_outvoted():
    assert story(card("SK", 1), card("SA"), card("H2", 1), card("SA"), felt()) == "SA"


def test_a_foreign_code_is_a_scan():
    assert story(card("BADGE-7"), felt()) == "BADGE-7"


def test_a_barcode_that_reads_at_last_has_not_failed():
    assert story(card(None, 20), card("SA"), card(None, 20), felt()) == "SA"


def test_an_unreadable_card_is_one_failed_read_with_its_sharpest_frame():
    (failure,) = readings(card(None, 3), card(None, 1, stripe=0), card(None, 3), felt())
    picture = cv2.imdecode(np.frombuffer(failure.picture, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert failure.once
    assert picture[180:230, 250:390].min() < 30


def test_an_unreadable_card_that_lies_in_view_fails_once_without_leaving():
    assert story(card(None, 70)) == "failed"
    assert story(card(None, 200), hand(30, over=card(None)), card(None, 200), felt()) == "failed"


def test_an_unreadable_card_on_the_heels_of_a_good_one_is_not_lost():
    assert story(sliding("SA"), sliding(None), felt()) == "SA failed"


def test_a_card_that_passes_beside_a_lying_one_is_not_lost():
    both = card(None, 5, conflict=("SA", "SK"))
    assert story(card("SA"), both, card("SA"), felt()) == "SA failed"
    assert story(card("SA"), both, card("SA", 70)) == "SA failed"


def test_an_unreadable_card_is_not_lost_in_the_next_while_a_hand_stays_in_view():
    assert story(card(None, x=450), hand(9, over=card(None)), card("SK", x=200)) == "failed SK"


def test_a_printed_table_is_learnt_though_a_card_is_in_view_from_the_start():
    layout = table()
    layout[40:50] = PAPER
    gap = [(layout, Sight())] * 6
    scenes = card("SA"), gap, card(None), gap, card("SK"), gap, card("SK")
    assert story(*scenes, lead_in=0) == "SA failed SK SK"


def test_a_hand_over_a_card_that_is_in_view_from_the_start_does_not_deal_it_again():
    assert story(card("SA"), hand(30, over=card("SA")), card("SA"), lead_in=0) == "SA"
