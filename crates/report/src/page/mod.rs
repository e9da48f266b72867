//! The page: the answer first, then the evidence for it. It has no script, and fetches nothing.

mod answer;
mod method;
mod tests;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use uphill_analysis::words;

use crate::PLOTS_DIR;
use crate::chart::Figure;
use crate::figures::Section;
use crate::pictures::{self, SavedPicture};
use crate::subject::Subject;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// The most of the study file that is quoted.
const MOST_STUDY_LINES: usize = 200;

/// A part of the page that the menu leads to.
struct Part {
    id: &'static str,
    title: &'static str,
    content: Markup,
}

pub fn render(subject: &Subject, sections: &[Section], pictures: &[SavedPicture]) -> String {
    let mut parts: Vec<_> = sections.iter().map(plots).collect();
    if !pictures.is_empty() {
        let after_final = parts.iter().take_while(|part| part.id == "final").count();
        parts.insert(after_final, gallery(subject, pictures));
    }
    if let Some(part) = tests::part(subject) {
        parts.push(part);
    }
    parts.push(Part { id: "method", title: "Method", content: method(subject) });

    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (answer::title(subject)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { (answer::render(subject)) }
                nav { @for part in &parts { a href={"#" (part.id)} { (part.title) } } }
                main {
                    @for Part { id, title, content } in &parts { section id=(id) { h2 { (title) } (content) } }
                }
                footer { "Written by uphill " (env!("CARGO_PKG_VERSION")) " from the study's tables." }
            }
        }
    };
    page.into_string()
}

fn plots(section: &Section) -> Part {
    let content = html! {
        p.lead { (section.lead) }
        .figures { @for one in &section.figures { (figure(one)) } }
    };
    Part { id: section.id, title: section.title, content }
}

fn figure(figure: &Figure) -> Markup {
    html! {
        figure id=(figure.name) class={"of-" (figure.panels.len().min(5))} {
            figcaption {
                h3 { (figure.title) }
                p { (figure.caption) " " span.file { (PLOTS_DIR) "/" (figure.file_name()) } }
            }
            @if !figure.keys.is_empty() {
                ul.legend { @for key in &figure.keys { li { (key.inline()) (key.label) } } }
            }
            .panels { @for panel in &figure.panels { (panel.inline()) } }
        }
    }
}

fn gallery(subject: &Subject, entries: &[SavedPicture]) -> Part {
    let answer = subject.summary.answer.as_ref();
    let arm = answer.map(|it| words::arm(&it.finalist.arm)).filter(|name| !name.is_empty());
    let content = html! {
        p.lead {
            "The answer's settings" @if let Some(arm) = arm { ", those of " (arm) } ", in the final games."
        }
        .figures {
            @for SavedPicture { file, title, caption, url } in entries {
                figure.of-1.picture {
                    figcaption {
                        h3 { (title) }
                        p { (caption) " " span.file { (pictures::DIR) "/" (file) } }
                    }
                    @match url {
                        Some(url) => { img src=(url) alt=(title); },
                        None => { p.note { "This is too large for the page: open the file." } },
                    }
                }
            }
        }
    };
    Part { id: "play", title: "In play", content }
}

fn method(subject: &Subject) -> Markup {
    let lines = subject.tables.layout().study.lines();
    html! {
        p.lead { "A paragraph to adapt for a paper." }
        blockquote { (method::paragraph(subject)) }
        details {
            summary { "study.toml" }
            pre {
                @for line in lines.clone().take(MOST_STUDY_LINES) { (clipped(line)) "\n" }
                @if lines.count() > MOST_STUDY_LINES { "…" }
            }
        }
    }
}

/// Someone's text, made plain, and cut off where it would only take up room.
fn clipped(text: &str) -> String {
    match text.char_indices().nth(1000) {
        Some((end, _)) => words::plain(&text[..end]) + "…",
        None => words::plain(text),
    }
}

/// A note under a table that has room for only some of its rows.
fn remainder(shown: usize, all: usize) -> Markup {
    html! { @if shown < all { p.note { (words::remainder(shown, all).trim()) } } }
}
