//! Paints scenes into pixels.

use std::ops::Range;
use std::sync::Arc;

use uphill_game::{Backdrop, Color, Scene, Shape, Spot};

/// Rows of pixels of any kind, from the top.
#[derive(Clone)]
pub struct Canvas<P> {
    pub width: usize,
    pub pixels: Vec<P>,
}

/// Paints one scene after another, and keeps the backdrop from each to the next.
pub struct Painter<P> {
    cached: Option<(BackdropKey, Canvas<P>)>,
}

/// All that decides the pixels under a scene's own shapes.
struct BackdropKey {
    backdrop: Backdrop,
    look: (Color, Spot, f32),
}

impl<P: Copy> Painter<P> {
    pub fn new() -> Self {
        Self { cached: None }
    }

    /// The scene at `zoom` pixels to a unit. `ink` must give a color the same pixel every time.
    pub fn paint(&mut self, scene: &Scene, zoom: f32, ink: impl Fn(Color) -> P) -> Canvas<P> {
        let look = (scene.background, scene.size, zoom);
        self.cached
            .take_if(|(it, _)| it.look != look || !Arc::ptr_eq(&it.backdrop, &scene.backdrop));
        let (_, backdrop) = self.cached.get_or_insert_with(|| {
            let [width, height] = scene.size.map(|side| ((side * zoom).round() as usize).max(1));
            let mut canvas = Canvas { width, pixels: vec![ink(scene.background); width * height] };
            for (shape, color) in scene.backdrop.iter() {
                canvas.fill(shape, zoom, ink(*color));
            }
            (BackdropKey { backdrop: Arc::clone(&scene.backdrop), look }, canvas)
        });
        let mut canvas = backdrop.clone();
        for (shape, color) in &scene.shapes {
            canvas.fill(shape, zoom, ink(*color));
        }
        canvas
    }
}

impl<P: Copy> Canvas<P> {
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn row(&self, y: usize) -> &[P] {
        &self.pixels[y * self.width..][..self.width]
    }

    /// Sets the pixels whose middles lie in `shape`.
    pub fn fill(&mut self, shape: &Shape, zoom: f32, pixel: P) {
        let [low, high] = bounds(shape);
        let span = |axis: usize, pixels: usize| -> Range<usize> {
            (low[axis] * zoom) as usize..((high[axis] * zoom).ceil() as usize).min(pixels)
        };
        for y in span(1, self.height()) {
            for x in span(0, self.width) {
                if contains(shape, [x, y].map(|along| (along as f32 + 0.5) / zoom)) {
                    self.pixels[y * self.width + x] = pixel;
                }
            }
        }
    }
}

/// The corners of a box around `shape`.
fn bounds(shape: &Shape) -> [Spot; 2] {
    let around = |spots: &[Spot], margin: f32| {
        let along = |axis: usize| spots.iter().map(move |spot| spot[axis]);
        let low = [0, 1].map(|axis| along(axis).fold(f32::MAX, f32::min) - margin);
        [low, [0, 1].map(|axis| along(axis).fold(f32::MIN, f32::max) + margin)]
    };
    match shape {
        &Shape::Rect(low, high) => [low, high],
        &Shape::Stroke { from, to, radius } => around(&[from, to], radius),
        Shape::Polygon(corners) => around(corners, 0.0),
    }
}

fn contains(shape: &Shape, [x, y]: Spot) -> bool {
    match shape {
        &Shape::Rect([left, top], [right, bottom]) => {
            (left..right).contains(&x) && (top..bottom).contains(&y)
        }
        &Shape::Stroke { from, to, radius } => {
            let ([x, y], [dx, dy]) =
                ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
            let length = (dx * dx + dy * dy).max(f32::MIN_POSITIVE);
            let nearest = ((x * dx + y * dy) / length).clamp(0.0, 1.0);
            let [x, y] = [x - nearest * dx, y - nearest * dy];
            x * x + y * y <= radius * radius
        }
        Shape::Polygon(corners) => {
            // From inside, a ray to the right crosses an odd number of sides.
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let crossed = sides.filter(|(a, b)| {
                (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
            });
            crossed.count() % 2 == 1
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(shape: Shape) -> Vec<String> {
        let mut canvas = Canvas { width: 5, pixels: vec!['.'; 15] };
        canvas.fill(&shape, 1.0, '#');
        (0..3).map(|y| canvas.row(y).iter().collect()).collect()
    }

    #[test]
    fn shapes_cover_the_pixels_whose_middles_they_hold() {
        assert_eq!(drawn(Shape::disc([2.5, 1.5], 1.0)), ["..#..", ".###.", "..#.."]);
        assert_eq!(drawn(Shape::Rect([-9.0, 1.0], [2.0, 9.0])), [".....", "##...", "##..."]);
        let stroke = Shape::Stroke { from: [0.5, 0.5], to: [2.5, 2.5], radius: 0.5 };
        assert_eq!(drawn(stroke), ["#....", ".#...", "..#.."]);
        let wedge = Shape::Polygon(vec![[1.9, 0.0], [5.0, 0.0], [5.0, 3.1]]);
        assert_eq!(drawn(wedge), ["..###", "...##", "....#"]);
    }
}
