//! A network's nodes in columns, from the inputs to the outputs, and the links between them.

use maud::html;
use uphill_neural::{Link, Network};

use super::{
    FAINT_TEXT, Glyph, INK, LegendKey, METHOD_STYLES, PANEL_WIDTH, Panel, Style, TEXT, px,
    shortened,
};

/// Of any more links, the strongest are drawn.
pub const DRAWN_LINKS: usize = 1000;

const POSITIVE: Style = Style { color: METHOD_STYLES[0].color, ..INK };
const NEGATIVE: Style = Style { color: METHOD_STYLES[5].color, ..INK };

const MARGIN: f64 = 40.0;
const TOP: f64 = 30.0;
const ROW_HEIGHT: f64 = 13.0;
/// The height is that of the fullest column, within these numbers of rows.
const ROWS: [usize; 2] = [12, 60];

pub fn network_keys() -> Vec<LegendKey> {
    vec![Glyph::Line.key(POSITIVE, "positive weight"), Glyph::Line.key(NEGATIVE, "negative weight")]
}

pub fn network_diagram(title: String, network: &Network) -> Panel {
    let (shape, columns) = (network.shape(), columns(network));
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let height = rows.clamp(ROWS[0], ROWS[1]) as f64 * ROW_HEIGHT;
    let mut places = vec![[0.0; 2]; network.hidden_nodes().end as usize];
    for (column, nodes) in columns.iter().enumerate() {
        let x = MARGIN + (PANEL_WIDTH - 2.0 * MARGIN) * column as f64 / (columns.len() - 1) as f64;
        // Neighbouring columns are staggered, or a chain of lone nodes would lie on one line.
        let is_inner = (1..columns.len() - 1).contains(&column);
        let offset = if is_inner { [0.3, 0.7, 0.5][column % 3] } else { 0.5 };
        for (row, &node) in nodes.iter().enumerate() {
            let y = TOP + height * (row as f64 + offset) / nodes.len() as f64;
            places[node as usize] = [x, y].map(px);
        }
    }

    let mut links = network.links().to_vec();
    links.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    links.truncate(DRAWN_LINKS);
    let strongest = links.first().map_or(0.0, |link| link.2.abs()).max(f64::MIN_POSITIVE);
    let name = |node: u32| if node == shape.bias() { "bias".to_owned() } else { node.to_string() };
    let labels = |nodes: &[u32], anchor, gap: f64| {
        html! {
            g fill=(FAINT_TEXT) font-size="10" text-anchor=(anchor) {
                @for &node in nodes.iter().step_by(nodes.len().div_ceil(ROWS[1]).max(1)) {
                    @let [x, y] = places[node as usize];
                    text x=(px(x + gap)) y=(px(y + 3.5)) { (name(node)) }
                }
            }
        }
    };
    let content = html! {
        @for &Link(from, to, weight) in links.iter().rev() {
            @let ([x1, y1], [x2, y2]) = (places[from as usize], places[to as usize]);
            @let strength = weight.abs() / strongest;
            path class="link" d={"M" (x1) " " (y1) " " (x2) " " (y2)}
                stroke=(if weight < 0.0 { NEGATIVE } else { POSITIVE }.color)
                stroke-width=(px(0.5 + 1.2 * strength)) opacity=(px(0.3 + 0.6 * strength)) {
                title { (name(from)) " to " (to) ": " (weight) }
            }
        }
        g class="nodes" fill="white" stroke=(TEXT) {
            @for (node, [x, y]) in (0..).zip(&places).take(DRAWN_LINKS) {
                circle cx=(x) cy=(y) r="4" { title { (name(node)) } }
            }
        }
        (labels(&columns[0], "end", -8.0))
        (labels(&columns[columns.len() - 1], "start", 8.0))
        text class="title" x=(MARGIN) y="20" font-weight="bold" fill=(TEXT) {
            (shortened(&title, 0.8 * PANEL_WIDTH))
        }
    };
    Panel { height: TOP + height + 12.0, description: title, content }
}

/// The inputs and the bias, the hidden nodes by their depths, and the outputs.
fn columns(network: &Network) -> Vec<Vec<u32>> {
    let (shape, depths) = (network.shape(), network.depths());
    let mut columns = vec![Vec::from_iter(0..=shape.bias())];
    for node in network.hidden_nodes() {
        let depth = depths[node as usize];
        columns.resize(columns.len().max(depth + 1), Vec::new());
        columns[depth].push(node);
    }
    columns.push(shape.output_nodes().collect());
    columns
}
