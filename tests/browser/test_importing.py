"""Files that need an answer from their user."""


def test_a_ragged_file_is_opened_from_its_refusal(open_app, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4,5\n6,7\n8,-99\n9,-98\n")
    user = open_app("simple")
    user.sidebar.locator("input[type=file]").set_input_files(tmp_path / "ragged.csv")
    user.page.get_by_role("dialog").get_by_text("Row 3 has 3 cells").wait_for()
    user.choose("Header", "Row 2")
    user.choose("Header", "Automatic")
    user.click("Leave out row 3")
    user.sees("4 rows")
    user.visit("data")
    user.tab("Import choices")
    codes = user.page.get_by_role("textbox", name="More codes for missing")
    codes.fill("-99, -98, -97")
    codes.press("Enter")
    user.sees("Missing cells 2")
    user.sees("No cell was made missing by “-97”")


def test_an_encoding_is_picked_by_sight(open_app, tmp_path):
    (tmp_path / "regions.csv").write_text("地区,收入\n北京,1\n上海,4\n北京,5\n", encoding="gbk")
    user = open_app("simple")
    user.upload(tmp_path / "regions.csv")
    user.press("Check it")
    user.page.get_by_placeholder("Other readings").click()
    user.page.get_by_role("option", name="地区").click()
    user.sees("Read the text as Simplified Chinese")
