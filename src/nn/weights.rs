//! The packed weights file.
//!
//! It is 8 bytes that name the network, a version, the length and the CRC-32 of the rest (each a little-endian
//! `u32`), and then a safetensors file. That holds the published tensors under their own names, except that each
//! large layer's matrix is rounded to integers, with a `.scale` tensor of one factor for each output.

use std::borrow::Cow;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::ops::{Linear, Norm, Precision, Tensor};
use crate::kernels::activations::quantise;
use crate::kernels::matmul::Rows;
use crate::{Error, Result};

const VERSION: u32 = 1;
/// How the names of SAM's tensors start, but for those that only video needs.
const SAM_IMAGE_PARTS: [&str; 4] =
    ["vision_encoder.", "prompt_encoder.", "mask_decoder.", "no_memory_embedding"];
/// Parts of the names of SAM's tensors that stay floats: tables, and small layers that are rearranged on loading.
const SAM_FLOATS: [&str; 8] = [
    "prompt_encoder.",
    "_token.weight",
    "_tokens.weight",
    "patch_embed",
    "convs.2",
    "convs.3",
    "conv_s",
    "upscale_",
];
/// Those of SAM's layers whose rounding to 8 bits moves masks the most. They are kept in 10, as `i16`.
const SAM_DELICATE: [&str; 6] =
    ["blocks.0.", "blocks.1.", "blocks.2.", "blocks.3.", "token_to_image", "image_to_token"];
const DELICATE_LIMIT: i16 = 511;

/// A network that Likeness can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// DINOv2-small, which describes patches.
    Dinov2,
    /// SAM 2.1 tiny, which outlines objects.
    Sam2,
}

impl Model {
    /// Which network a file holds, be it packed or as published.
    pub fn of(file: &[u8]) -> Result<Self> {
        if !is_published(file) {
            let model = [Self::Dinov2, Self::Sam2].into_iter().find(|model| file.starts_with(model.magic()));
            return model.ok_or_else(|| damaged("does not hold the weights of DINOv2-small or SAM 2.1 tiny"));
        }
        let tensors = read_published(file)?;
        let has = |part| tensors.iter().any(|(name, _)| name.starts_with(part));
        match (has("embeddings."), has("mask_decoder.")) {
            (true, _) => Ok(Self::Dinov2),
            (_, true) => Ok(Self::Sam2),
            _ => Err(damaged("holds another network than DINOv2-small or SAM 2.1 tiny")),
        }
    }

    /// Its name, for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dinov2 => "DINOv2-small",
            Self::Sam2 => "SAM 2.1 tiny",
        }
    }

    fn magic(self) -> &'static [u8; 8] {
        match self {
            Self::Dinov2 => b"LIKEDINO",
            Self::Sam2 => b"LIKESAM2",
        }
    }

    /// This network's file, packed if it is not yet.
    pub(super) fn packed(self, file: &[u8]) -> Result<Cow<'_, [u8]>> {
        match Self::of(file)? {
            other if other != self => Err(damaged(&format!("holds {}, not {}", other.name(), self.name()))),
            _ if is_published(file) => self.pack(file).map(Cow::Owned),
            _ => Ok(Cow::Borrowed(file)),
        }
    }

    pub(super) fn pack(self, published: &[u8]) -> Result<Vec<u8>> {
        let (tensors, is_sam) = (read_published(published)?, self == Self::Sam2);
        let mut packed = Vec::new();
        for (name, tensor) in tensors.iter() {
            if is_sam && !SAM_IMAGE_PARTS.iter().any(|part| name.starts_with(part)) {
                continue;
            }
            let (shape, bytes) = (tensor.shape().to_vec(), tensor.data());
            if tensor.dtype() != Dtype::F32 || bytes.is_empty() {
                return Err(self.wrong_tensor(name));
            }
            let is_among = |parts: &[&str]| is_sam && parts.iter().any(|part| name.contains(part));
            if let Some(layer) =
                name.strip_suffix(".weight").filter(|_| shape.len() > 1 && !is_among(&SAM_FLOATS))
            {
                let (values, mut rounded) = (floats(bytes)?, Rows::default());
                let (kind, limit) = if is_among(&SAM_DELICATE) {
                    (Dtype::I16, DELICATE_LIMIT)
                } else {
                    (Dtype::I8, i8::MAX.into())
                };
                quantise(values.chunks_exact(values.len() / shape[0]), limit, &mut rounded);
                let scales = rounded.scales.iter().flat_map(|scale| scale.to_le_bytes()).collect();
                packed.push((format!("{layer}.scale"), Dtype::F32, vec![shape[0]], scales));
                let matrix = match kind {
                    Dtype::I8 => rounded.values.iter().map(|&value| value as u8).collect(),
                    _ => rounded.values.iter().flat_map(|value| value.to_le_bytes()).collect(),
                };
                packed.push((name.into(), kind, shape, matrix));
            } else {
                packed.push((name.into(), Dtype::F32, shape, bytes.to_vec()));
            }
        }
        let views = packed.iter().map(|(name, kind, shape, bytes)| {
            (name, TensorView::new(*kind, shape.clone(), bytes).expect("the bytes fill the shape"))
        });
        let body = safetensors::serialize(views, None);
        Ok(self.seal(&body.map_err(|cause| damaged(&format!("cannot be packed ({cause})")))?))
    }

    fn seal(self, body: &[u8]) -> Vec<u8> {
        let fields = [VERSION, body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes);
        [self.magic(), fields.as_flattened(), body].concat()
    }

    fn wrong_tensor(self, name: &str) -> Error {
        let network = self.name();
        damaged(&format!(
            "holds another network than {network}: {name} is missing, or of another size or type"
        ))
    }
}

/// Whether the bytes start as a safetensors file does: with a length, and then JSON.
fn is_published(bytes: &[u8]) -> bool {
    bytes.get(4..9) == Some(b"\0\0\0\0{")
}

fn read_published(file: &[u8]) -> Result<SafeTensors<'_>> {
    SafeTensors::deserialize(file)
        .map_err(|cause| damaged(&format!("is cut short, or is not a published model.safetensors ({cause})")))
}

/// A packed file whose checksum is right.
pub struct Weights<'a> {
    model: Model,
    tensors: SafeTensors<'a>,
}

impl<'a> Weights<'a> {
    /// Opens what [`Model::packed`] gave.
    pub fn open(model: Model, file: &'a [u8]) -> Result<Self> {
        let rest = &file[model.magic().len()..];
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
        Ok(Self { model, tensors: tensors.ok_or_else(|| damaged("is corrupt; get it again"))? })
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        floats(self.bytes(name, Dtype::F32, length)?)
    }

    pub fn tensor(&self, name: &str, height: usize, width: usize) -> Result<Tensor> {
        Ok(Tensor::new(width, self.vector(name, height * width)?))
    }

    pub fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<Norm> {
        let vector = |part| self.vector(&format!("{name}.{part}"), width);
        Ok(Norm { gain: vector("weight")?, bias: vector("bias")?, epsilon })
    }

    pub fn layer(&self, name: &str, inputs: usize, outputs: usize) -> Result<Layer> {
        let stored = |kind| self.bytes(&format!("{name}.weight"), kind, inputs * outputs);
        let (matrix, limit) = match stored(Dtype::I16) {
            Ok(bytes) => {
                (bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect(), DELICATE_LIMIT)
            }
            Err(_) => {
                (stored(Dtype::I8)?.iter().map(|&byte| i16::from(byte as i8)).collect(), i8::MAX.into())
            }
        };
        Ok(Layer {
            matrix,
            limit,
            scales: self.vector(&format!("{name}.scale"), outputs)?,
            biases: self.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    fn bytes(&self, name: &str, kind: Dtype, count: usize) -> Result<&'a [u8]> {
        let fits =
            |tensor: &TensorView| tensor.dtype() == kind && tensor.data().len() == count * kind.bitsize() / 8;
        let tensor = self.tensors.tensor(name).ok().filter(fits);
        tensor.map(|tensor| tensor.data()).ok_or_else(|| self.model.wrong_tensor(name))
    }
}

/// A rounded layer as it is stored, output by output.
pub struct Layer {
    matrix: Vec<i16>,
    /// No weight's magnitude is greater.
    limit: i16,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Layer {
    /// The layer with its outputs multiplied by the gains, which repeat.
    pub fn times(mut self, gains: &[f32]) -> Self {
        for factors in [&mut self.scales, &mut self.biases] {
            factors.iter_mut().zip(gains.iter().cycle()).for_each(|(factor, gain)| *factor *= gain);
        }
        self
    }

    /// The layer that gives these of the outputs, in this order.
    pub fn outputs(&self, order: &[usize]) -> Self {
        let rows: Vec<&[i16]> = self.matrix.chunks_exact(self.matrix.len() / self.scales.len()).collect();
        let chosen = |values: &[f32]| order.iter().map(|&output| values[output]).collect();
        Self {
            matrix: order.iter().map(|&output| rows[output]).collect::<Vec<_>>().concat(),
            limit: self.limit,
            scales: chosen(&self.scales),
            biases: chosen(&self.biases),
        }
    }

    /// The layer that takes its inputs in this order.
    pub fn inputs(self, order: &[usize]) -> Self {
        let rows = self.matrix.chunks_exact(order.len());
        Self { matrix: rows.flat_map(|row| order.iter().map(|&input| row[input])).collect(), ..self }
    }

    pub fn linear(self) -> Linear {
        self.linear_for(Precision::Fine)
    }

    /// The layer, ready for input as coarse as `precision`.
    pub fn linear_for(self, precision: Precision) -> Linear {
        Linear::new(&self.matrix, self.limit, self.scales, self.biases, precision)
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

fn damaged(what: &str) -> Error {
    Error::DamagedModel(format!("the model file {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Network;

    fn one_tensor(name: &str, shape: &[usize], value: f32) -> Vec<u8> {
        let bytes = value.to_le_bytes().repeat(shape.iter().product());
        safetensors::serialize([(name, TensorView::new(Dtype::F32, shape.to_vec(), &bytes).unwrap())], None)
            .unwrap()
    }

    #[test]
    fn wrong_files_are_refused_with_the_cause() {
        let other = one_tensor("dense.weight", &[4, 6], 0.5);
        let sealed = Model::Dinov2.seal(&other);
        let with_byte = |at: usize, byte: u8| [&sealed[..at], &[byte], &sealed[at + 1..]].concat();
        for (file, code, cause) in [
            (Vec::new(), "damaged_model", "does not hold"),
            (b"<!doctype html><title>404</title>".to_vec(), "damaged_model", "does not hold"),
            (Model::Sam2.seal(&other), "damaged_model", "holds SAM 2.1 tiny, not DINOv2-small"),
            (sealed[..10].to_vec(), "damaged_model", "cut short"),
            (sealed[..sealed.len() - 7].to_vec(), "damaged_model", "cut short by 7 bytes"),
            (with_byte(sealed.len() - 3, 9), "damaged_model", "corrupt"),
            (with_byte(8, 2), "newer_version", "later release"),
            (other[..other.len() - 1].to_vec(), "damaged_model", "cut short"),
            (other.clone(), "damaged_model", "another network"),
            (one_tensor("embeddings.weight", &[0, 6], 0.5), "damaged_model", "another network"),
            (one_tensor("embeddings.weight", &[4, 6], f32::NAN), "damaged_model", "not numbers"),
        ] {
            let error = Network::from_bytes(&file).err().unwrap();
            assert!(error.code() == code && error.to_string().contains(cause), "{cause}: {error}");
        }
    }
}
