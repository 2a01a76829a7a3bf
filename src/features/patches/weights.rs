//! The packed weights file.
//!
//! It is 8 bytes of [`MAGIC`], a version, the length and the CRC-32 of the rest (each a little-endian `u32`),
//! and then a safetensors file. That holds the published tensors under their own names, except that each
//! layer's matrix is rounded to `i8`, with a `.scale` tensor of one factor for each output.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::Network;
use crate::kernels::activations::quantise;
use crate::kernels::matmul::{Columns, Rows};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"LIKEDINO";
const VERSION: u32 = 1;

/// Rounds the `model.safetensors` of facebook/dinov2-small to a file of a quarter the size.
pub fn pack(published: &[u8]) -> Result<Vec<u8>> {
    let tensors = SafeTensors::deserialize(published).map_err(|cause| {
        damaged(&format!("is cut short, or is not DINOv2-small's model.safetensors ({cause})"))
    })?;
    let mut packed = Vec::new();
    for (name, tensor) in tensors.iter() {
        let (shape, bytes) = (tensor.shape().to_vec(), tensor.data());
        if tensor.dtype() != Dtype::F32 || bytes.is_empty() {
            return Err(wrong_tensor(name));
        }
        if let Some(layer) = name.strip_suffix(".weight").filter(|_| shape.len() > 1) {
            let (values, mut rounded) = (floats(bytes)?, Rows::default());
            quantise(values.chunks_exact(values.len() / shape[0]), i8::MAX.into(), &mut rounded);
            let scales = rounded.scales.iter().flat_map(|scale| scale.to_le_bytes()).collect();
            packed.push((format!("{layer}.scale"), Dtype::F32, vec![shape[0]], scales));
            packed.push((
                name.into(),
                Dtype::I8,
                shape,
                rounded.values.iter().map(|&value| value as u8).collect(),
            ));
        } else {
            packed.push((name.into(), Dtype::F32, shape, bytes.to_vec()));
        }
    }
    let views = packed.iter().map(|(name, kind, shape, bytes)| {
        (name, TensorView::new(*kind, shape.clone(), bytes).expect("the bytes fill the shape"))
    });
    let file = seal(
        &safetensors::serialize(views, None)
            .map_err(|cause| damaged(&format!("cannot be packed ({cause})")))?,
    );
    Network::from_bytes(&file)?;
    Ok(file)
}

fn seal(body: &[u8]) -> Vec<u8> {
    let fields = [VERSION, body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes);
    [MAGIC, fields.as_flattened(), body].concat()
}

/// Whether the bytes start as a safetensors file does: with a length, and then JSON.
pub fn is_published(bytes: &[u8]) -> bool {
    bytes.get(4..9) == Some(b"\0\0\0\0{")
}

/// A packed file whose checksum is right.
pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let rest = file.strip_prefix(MAGIC).ok_or_else(|| damaged("does not hold DINOv2-small's weights"))?;
        let (fields, body) = rest.split_first_chunk::<12>().ok_or_else(|| damaged("is cut short"))?;
        let [version, length, checksum] = bytemuck::cast::<_, [[u8; 4]; 3]>(*fields).map(u32::from_le_bytes);
        if version > VERSION {
            let message = format!(
                "the model file has format {version}, from a later release; this one reads {VERSION}"
            );
            return Err(Error::NewerVersion(message));
        }
        if body.len() < length as usize {
            return Err(damaged(&format!(
                "is cut short by {} bytes; get it again",
                length as usize - body.len()
            )));
        }
        let tensors = SafeTensors::deserialize(body).ok().filter(|_| crc32fast::hash(body) == checksum);
        tensors.map(Self).ok_or_else(|| damaged("is corrupt; get it again"))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        floats(self.bytes(name, Dtype::F32, length)?)
    }

    pub fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear<'a>> {
        Ok(Linear {
            matrix: bytemuck::cast_slice(self.bytes(
                &format!("{name}.weight"),
                Dtype::I8,
                inputs * outputs,
            )?),
            scales: self.vector(&format!("{name}.scale"), outputs)?,
            biases: self.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    fn bytes(&self, name: &str, kind: Dtype, count: usize) -> Result<&'a [u8]> {
        let fits =
            |tensor: &TensorView| tensor.dtype() == kind && tensor.data().len() == count * kind.bitsize() / 8;
        self.0.tensor(name).ok().filter(fits).map(|tensor| tensor.data()).ok_or_else(|| wrong_tensor(name))
    }
}

/// A layer as it is stored, output by output.
pub struct Linear<'a> {
    matrix: &'a [i8],
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear<'_> {
    /// The layer with each output multiplied by its gain.
    pub fn times(mut self, gains: &[f32]) -> Self {
        for factors in [&mut self.scales, &mut self.biases] {
            factors.iter_mut().zip(gains).for_each(|(factor, gain)| *factor *= gain);
        }
        self
    }

    pub fn columns(self) -> Columns {
        Columns::new(self.matrix, self.scales, self.biases)
    }
}

fn floats(bytes: &[u8]) -> Result<Vec<f32>> {
    let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    if values.iter().all(|value| value.is_finite()) {
        Ok(values)
    } else {
        Err(damaged("holds weights that are not numbers"))
    }
}

fn wrong_tensor(name: &str) -> Error {
    damaged(&format!(
        "holds another network than DINOv2-small: {name} is missing, or of another size or type"
    ))
}

fn damaged(what: &str) -> Error {
    Error::DamagedModel(format!("the model file {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_tensor(name: &str, shape: &[usize], value: f32) -> Vec<u8> {
        let bytes = value.to_le_bytes().repeat(shape.iter().product());
        safetensors::serialize([(name, TensorView::new(Dtype::F32, shape.to_vec(), &bytes).unwrap())], None)
            .unwrap()
    }

    #[test]
    fn wrong_files_are_refused_with_the_cause() {
        let other = one_tensor("dense.weight", &[4, 6], 0.5);
        let sealed = seal(&other);
        let with_byte = |at: usize, byte: u8| [&sealed[..at], &[byte], &sealed[at + 1..]].concat();
        for (file, code, cause) in [
            (Vec::new(), "damaged_model", "does not hold"),
            (b"<!doctype html><title>404</title>".to_vec(), "damaged_model", "does not hold"),
            (sealed[..10].to_vec(), "damaged_model", "cut short"),
            (sealed[..sealed.len() - 7].to_vec(), "damaged_model", "cut short by 7 bytes"),
            (with_byte(sealed.len() - 3, 9), "damaged_model", "corrupt"),
            (with_byte(8, 2), "newer_version", "later release"),
            (other[..other.len() - 1].to_vec(), "damaged_model", "cut short"),
            (other.clone(), "damaged_model", "another network"),
            (one_tensor("dense.weight", &[0, 6], 0.5), "damaged_model", "another network"),
            (one_tensor("dense.weight", &[4, 6], f32::NAN), "damaged_model", "not numbers"),
        ] {
            let error = Network::from_bytes(&file).err().unwrap();
            assert!(error.code() == code && error.to_string().contains(cause), "{cause}: {error}");
        }
    }
}
