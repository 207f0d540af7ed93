from xml.etree import ElementTree

from table_controller.game.roads import ShoeResult, roads_document
from table_controller.web.roads_svg import roads_svg

SVG = "{http://www.w3.org/2000/svg}"


def drawn(winners):
    document = roads_document(2, [ShoeResult(winner, 6, False, True) for winner in winners])
    return document, ElementTree.fromstring(roads_svg(document))


def test_every_cell_of_every_road_is_drawn():
    document, picture = drawn(["tie", "tie", *["player", "banker", "banker"] * 5])
    cells = {road.find(f"{SVG}text").text: len(road) - 2 for road in picture.findall(f"{SVG}g")}
    assert cells == {
        "Bead Plate": 17,
        "Big Road": 15,
        "Big Eye Boy": len(document.big_eye_boy),
        "Small Road": len(document.small_road),
        "Cockroach Road": len(document.cockroach),
    }


def test_the_picture_widens_for_a_long_road():
    assert (
        int(drawn([])[1].get("width"))
        < 80 * 30
        < int(drawn(["player", "banker"] * 40)[1].get("width"))
    )
