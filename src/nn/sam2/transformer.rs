//! The two-way transformer, in which a prompt's tokens and the picture's cells attend to each other.

use super::WIDTH;
use crate::Result;
use crate::kernels::attention::HEADS;
use crate::nn::ops::{Linear, Norm, Tensor, attend_in_lanes, query_scale};
use crate::nn::weights::Weights;

const HIDDEN: usize = 2048;
const EPSILON: f32 = 1e-5;

pub struct Transformer {
    blocks: [Block; 2],
    last: Attention,
    norm: Norm,
}

/// The cells as one block reads them. The first block's do not depend on the prompt.
pub struct Projected {
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
}

impl Projected {
    pub fn gather(&self, cells: &[usize]) -> Self {
        Self {
            queries: self.queries.gather(cells),
            keys: self.keys.gather(cells),
            values: self.values.gather(cells),
        }
    }
}

impl Transformer {
    pub fn read(weights: &Weights) -> Result<Self> {
        let name = |part: &str| format!("mask_decoder.transformer.{part}");
        Ok(Self {
            blocks: [Block::read(weights, &name("layers.0"))?, Block::read(weights, &name("layers.1"))?],
            last: Attention::read(weights, &name("final_attn_token_to_image"), WIDTH / 2)?,
            norm: weights.norm(&name("layer_norm_final_attn"), WIDTH, EPSILON)?,
        })
    }

    pub fn prepare(&self, cells: &Tensor, positions: &Tensor) -> Projected {
        self.blocks[0].project(cells, positions)
    }

    /// The tokens and the cells, once each has learned of the other.
    pub fn apply(
        &self,
        prompt: &Tensor,
        cells: &Tensor,
        positions: &Tensor,
        prepared: &Projected,
    ) -> [Tensor; 2] {
        let [first, second] = &self.blocks;
        let tokens = first.among_tokens.apply(prompt, prompt, prompt);
        let [tokens, cells] = first.exchange(tokens, prompt, cells, prepared);

        let placed = tokens.clone() + prompt;
        let tokens = second.among_tokens.apply(&placed, &placed, &tokens) + &tokens;
        let [tokens, cells] = second.exchange(tokens, prompt, &cells, &second.project(&cells, positions));

        let learned = self.last.apply(&(tokens.clone() + prompt), &(cells.clone() + positions), &cells);
        [self.norm.apply(learned + &tokens), cells]
    }
}

struct Block {
    among_tokens: Attention,
    from_cells: Attention,
    expand: Linear,
    contract: Linear,
    from_tokens: Attention,
    norms: [Norm; 4],
}

impl Block {
    fn read(weights: &Weights, name: &str) -> Result<Self> {
        let attention = |part, inner| Attention::read(weights, &format!("{name}.{part}"), inner);
        let norm = |index: u8| weights.norm(&format!("{name}.layer_norm{index}"), WIDTH, EPSILON);
        Ok(Self {
            among_tokens: attention("self_attn", WIDTH)?,
            from_cells: attention("cross_attn_token_to_image", WIDTH / 2)?,
            expand: weights.layer(&format!("{name}.mlp.proj_in"), WIDTH, HIDDEN)?.linear(),
            contract: weights.layer(&format!("{name}.mlp.proj_out"), HIDDEN, WIDTH)?.linear(),
            from_tokens: attention("cross_attn_image_to_token", WIDTH / 2)?,
            norms: [norm(1)?, norm(2)?, norm(3)?, norm(4)?],
        })
    }

    fn project(&self, cells: &Tensor, positions: &Tensor) -> Projected {
        let placed = cells.clone() + positions;
        Projected {
            queries: self.from_tokens.query.apply(&placed),
            keys: self.from_cells.key.apply(&placed),
            values: self.from_cells.value.apply(cells),
        }
    }

    /// All that follows the tokens' attention among themselves.
    fn exchange(
        &self,
        tokens: Tensor,
        prompt: &Tensor,
        cells: &Tensor,
        projected: &Projected,
    ) -> [Tensor; 2] {
        let Self { from_cells, from_tokens, norms, .. } = self;
        let tokens = norms[0].apply(tokens);
        let queries = from_cells.query.apply(&(tokens.clone() + prompt));
        let tokens =
            norms[1].apply(from_cells.finish([&queries, &projected.keys, &projected.values]) + &tokens);
        let tokens = norms[2].apply(self.contract.apply(&self.expand.apply(&tokens).relu()) + &tokens);
        let (keys, values) =
            (from_tokens.key.apply(&(tokens.clone() + prompt)), from_tokens.value.apply(&tokens));
        let cells = norms[3].apply(from_tokens.finish([&projected.queries, &keys, &values]) + cells);
        [tokens, cells]
    }
}

struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
}

impl Attention {
    /// The heads, `inner` long together, are interleaved as [`attend_in_lanes`] wants them.
    fn read(weights: &Weights, name: &str, inner: usize) -> Result<Self> {
        let head = inner / HEADS;
        let order: Vec<usize> = (0..inner).map(|i| i % HEADS * head + i / HEADS).collect();
        let layer =
            |part| weights.layer(&format!("{name}.{part}_proj"), WIDTH, inner).map(|l| l.outputs(&order));
        Ok(Self {
            query: layer("q")?.times(&[query_scale(head)]).linear(),
            key: layer("k")?.linear(),
            value: layer("v")?.linear(),
            merge: weights.layer(&format!("{name}.o_proj"), inner, WIDTH)?.inputs(&order).linear(),
        })
    }

    fn apply(&self, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Tensor {
        self.finish([&self.query.apply(queries), &self.key.apply(keys), &self.value.apply(values)])
    }

    fn finish(&self, projected: [&Tensor; 3]) -> Tensor {
        self.merge.apply(&attend_in_lanes(projected))
    }
}
