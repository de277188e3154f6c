"""Typing into the boxes."""

import pandas as pd
from playwright.sync_api import expect


def test_typed_numbers_and_dates(open_app, tmp_path):
    days = pd.date_range("2020-01-01", periods=300)
    balance = [at * 37 % 300 * 10 for at in range(300)]
    sales = [2 * amount + 10 * at for at, amount in enumerate(balance)]
    pd.DataFrame({"day": days, "balance": balance, "sales": sales}).to_csv(tmp_path / "shop.csv", index=False)
    user = open_app("multiple")
    user.upload(tmp_path / "shop.csv")
    user.choose("Response", "sales")
    user.choose_only("Predictors", "balance", "day")
    user.visit("predict")
    box = user.page.get_by_role("textbox", name="balance, typed")

    user.type_value("day", "11 Jan 2020")
    user.type_value("balance", "2,000")
    user.sees("sales = 4,100")
    user.sees("“2,000” was read as 2000.")
    user.type_value("balance", "40k")
    user.sees("“40k” is not a number.")
    expect(box).to_have_value("2000")
    user.type_value("balance", "$40123.5")
    user.sees("sales = 80,347")
    user.sees("Extrapolation: “balance”")
    expect(box).to_have_value("40123.5")
    expect(user.main).not_to_contain_text("not a number")
    user.type_value("day", "01/03/2020")
    user.sees("Type 2020-03-01 or 2020-01-03.")
    user.visit("data")
    user.tab("Filter rows")
    for label, text in (("From", "01/03/2020"), ("To", "13/06/2020")):
        user.page.get_by_role("textbox", name=label, exact=True).fill(text)
    user.click("Add the filter")
    user.sees("“day” is between 2020-03-01 and 2020-06-13")
    user.visit("predict")
    expect(box).to_have_value("40123.5")
    user.slide("balance", 0.4)
    assert float(box.input_value()) < 3000
