"""Opens a run's report in Chromium, offline, at a desk's width and a phone's."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from run_folder import check_folders

WIDTHS = (1280, 360)

LOOK = """() => {
    const faults = [], all = query => [...document.querySelectorAll(query)];
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    if (document.querySelector(".big").getBoundingClientRect().bottom > innerHeight)
        faults.push("the answer is not on the first screen");
    for (const image of all("img")) if (!image.naturalWidth) faults.push(`${image.alt} is broken`);
    for (const panel of all("svg.panel")) {
        const name = panel.closest("figure").id, frame = panel.getBoundingClientRect();
        if (frame.width < 300) faults.push(`${name} is too small to read`);
        if (!panel.querySelector(".x-label").textContent) faults.push(`${name} has no label`);
        for (const text of panel.querySelectorAll("text")) {
            const box = text.getBoundingClientRect();
            if (["left", "top"].some(side => box[side] < frame[side] - 2)
                || ["right", "bottom"].some(side => box[side] > frame[side] + 2))
                faults.push(`${name} cuts off "${text.textContent}"`);
        }
    }
    return faults;
}"""


def look(browser: Browser, folder: Path, width: int) -> Iterator[str]:
    url = (folder / "report.html").resolve().as_uri()
    page = browser.new_page(viewport={"width": width, "height": 720}, offline=True)
    requests: list[str] = []
    complaints: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url, timeout=300_000)
    yield from page.evaluate(LOOK)
    yield from complaints
    yield from (f"it fetches {it}" for it in requests if it != url and not it.startswith("data:"))
    files = {f"{path.parent.name}/{path.name}" for path in folder.glob("p*/*.[sg][vi][gf]")}
    shown = set(page.locator("figure .file").all_text_contents())
    if not shown or shown != files:
        yield f"the page shows {sorted(shown)}, and the folder has {sorted(files)}"
    page.close()


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        check_folders(
            __doc__,
            lambda folder: (f"at {w}: {it}" for w in WIDTHS for it in look(browser, folder, w)),
        )


if __name__ == "__main__":
    main()
