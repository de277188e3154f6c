"""A table on the clipboard."""

_READ = "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"


def test_the_regression_table_is_copied_as_a_table(open_app):
    user = open_app("compare", permissions=["clipboard-read", "clipboard-write"])
    user.press("APA")
    user.click("Copy")
    copied = user.page.evaluate(_READ)
    assert all(text in copied for text in ("<table", "95% CI", "&lt; .001"))
