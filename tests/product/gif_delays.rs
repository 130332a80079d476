//! A GIF keeps its pace in a browser, which stretches any delay under 20 ms.

use crate::command_line::nestwire;
use crate::support::*;
use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

#[test]
fn no_delay_is_too_short_and_together_they_last_as_long_as_the_frames() {
    let client = Client::with("Box box\nTime time\ntime.frame -> box.rotation");
    client.write("in.ron", client.saved());
    for (fps, frames, shown) in
        [(24.0, 6, 6), (49.5, 6, 6), (50.0, 5, 5), (60.0, 12, 10), (240.0, 24, 5), (999.0, 1, 1)]
    {
        let arguments = format!("render in.ron --set scene.fps={fps} --frames 1..{frames} --size 8x8 -o a.gif");
        assert_eq!(nestwire(&client, &arguments).0, 0);
        let gif = GifDecoder::new(std::io::Cursor::new(std::fs::read(client.path("a.gif")).unwrap())).unwrap();
        let delays = Vec::from_iter(gif.into_frames().map(|frame| frame.unwrap().delay().numer_denom_ms().0));
        let excess = f64::from(delays.iter().sum::<u32>()) - 1000.0 * f64::from(frames) / fps;
        assert_eq!(delays.len(), shown, "{fps}");
        assert!(delays.iter().all(|&delay| delay >= 20) && excess.abs() < 20.0, "{fps}: {delays:?}");
    }
}
