"""The contrast of the page's text, as WCAG defines it: for each text, the least that it has."""

PRELUDE = """
const mixer = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const luminance = (layers) => {
    for (const [colour, alpha = 1] of layers) {
        Object.assign(mixer, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...mixer.getImageData(0, 0, 1, 1).data]
        .map((byte) => byte / 255)
        .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
};
const ratios = {};
const note = (text, behind, ink) => {
    const both = [luminance(behind) + 0.05, luminance([...behind, ink]) + 0.05];
    ratios[text] = Math.min(ratios[text] ?? 21, Math.max(...both) / Math.min(...both));
};
"""

IN_BOXES = """
const paper = getComputedStyle(document.body).backgroundColor;
const context = document.getElementById("flame-canvas").getContext("2d");
const theme = document.getElementById("theme");
// Changing the theme and changing it back paints the boxes again.
theme.click();
context.fillText = (text, x, y) => {
    const [r, g, b, a] = context.getImageData(x, y, 1, 1).data;
    const behind = [[paper], [`rgb(${r} ${g} ${b})`, a / 255]];
    note(text, behind, [context.fillStyle, context.globalAlpha]);
};
theme.click();
delete context.fillText;
return ratios;
"""

IN_DOCUMENT = """
const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
    const { parentElement: element, data: text } = texts.currentNode;
    if (!text.trim() || !element.checkVisibility()) continue;
    const behind = [];
    for (let around = element; around; around = around.parentElement) {
        const style = getComputedStyle(around);
        if (around.matches(".bar")) behind.unshift([style.getPropertyValue("--bar-colour")]);
        behind.unshift([style.backgroundColor]);
    }
    note(text, behind, [getComputedStyle(element).color]);
}
return ratios;
"""


def contrasts_in_boxes(page):
    return page.run(PRELUDE + IN_BOXES)


def contrasts_in_document(page):
    return page.run(PRELUDE + IN_DOCUMENT)
