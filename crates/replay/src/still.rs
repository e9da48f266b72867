//! A picture as an SVG.

use maud::{Markup, html};
use uphill_game::{Color, Label, Picture, Shape};

/// The text of an SVG file that shows a picture with its labels.
pub fn svg(Picture { title, scene, labels, .. }: &Picture) -> String {
    let [width, height] = scene.size;
    let markup = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={"0 0 " (width) " " (height)}
            width=(2.0 * width) height=(2.0 * height) stroke-linecap="round"
            font-family="Helvetica, Arial, sans-serif" text-anchor="middle" {
            title { (title) }
            (element(&Shape::Rect([0.0; 2], scene.size), scene.background))
            @for (shape, color) in scene.backdrop.iter().chain(&scene.shapes) {
                (element(shape, *color))
            }
            @for Label { at: [x, y], size, color, text } in labels {
                text x=(x) y=(y) font-size=(size) fill=(color) { (text) }
            }
        }
    };
    markup.into_string()
}

fn element(shape: &Shape, color: Color) -> Markup {
    match shape {
        Shape::Rect([x, y], [right, bottom]) => html! {
            rect x=(x) y=(y) width=(right - x) height=(bottom - y) fill=(color) {}
        },
        Shape::Stroke { from: [x1, y1], to: [x2, y2], radius } => html! {
            line x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke=(color) stroke-width=(2.0 * radius) {}
        },
        Shape::Polygon(corners) => html! {
            polygon points={ @for [x, y] in corners { (x) "," (y) " " } } fill=(color) {}
        },
    }
}
