"""What axe-core finds in the way of someone who uses a screen reader, or sees poorly."""

from tests.reference import ROOT, require

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS_FAULTS = """async (rules) => {
    const {violations} = await axe.run({resultTypes: ['violations'], ...rules});
    return violations.filter((each) => ['serious', 'critical'].includes(each.impact)).flatMap(
        (each) => each.nodes.map((node) => `${each.id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""
IS_DRAWN = "!document.querySelector('[data-testid=stSkeleton], [data-stale=true]')"
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}


def serious_faults(user, rules=None):
    require(AXE.exists(), "axe-core is not installed: run `npm install --no-save axe-core`")
    page = user.page
    if page.evaluate("!window.axe"):
        page.add_script_tag(path=AXE)
    page.wait_for_function(IS_DRAWN)
    if not page.evaluate(SERIOUS_FAULTS, rules):
        return []
    page.wait_for_timeout(1000)  # a control may have been caught half drawn
    return page.evaluate(SERIOUS_FAULTS, rules)
