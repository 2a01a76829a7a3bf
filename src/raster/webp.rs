//! What the WebP codec lacks.

use super::limits::damaged;
use crate::Result;

/// In an animation's first frame, colours of another size than their alpha would make the codec panic.
pub fn check_first_frame(file: &[u8]) -> Result<()> {
    let frame = chunks(file.get(12..).unwrap_or_default()).find(|(name, _)| name == b"ANMF");
    let Some((header, parts)) = frame.and_then(|(_, body)| body.split_first_chunk::<16>()) else {
        return Ok(());
    };
    let mut parts = chunks(parts);
    let (Some(([b'A', b'L', b'P', b'H'], _)), Some((_, colours))) = (parts.next(), parts.next()) else {
        return Ok(());
    };
    let side = |bytes: &[u8], at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?) & 0x3FFF);
    let declared = [6, 9].map(|at| side(header, at).map(|less_one| less_one + 1));
    if declared == [6, 8].map(|at| side(colours, at)) {
        Ok(())
    } else {
        Err(damaged("a frame has two sizes"))
    }
}

/// The EXIF chunk, whether or not the header owns to it.
pub fn exif(file: &[u8]) -> Option<&[u8]> {
    chunks(file.get(12..)?).find(|(name, _)| name == b"EXIF").map(|(_, body)| body)
}

/// Each RIFF chunk's name, and the bytes from its body on.
fn chunks(mut rest: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    std::iter::from_fn(move || {
        let (name, after_name) = rest.split_first_chunk()?;
        let (length, body) = after_name.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        rest = body.get(length.saturating_add(length % 2)..).unwrap_or_default();
        Some((*name, body))
    })
}
