//! A dataset to files.

use std::collections::HashSet;

use super::layout::Layout;
use super::names::{relative_path, split_extension};
use super::{Content, Dataset, Entry, ExportOptions, Format, is_label};
use super::{coco, crops, cvat, label_studio, labelme, masks, table, voc, yolo};
use crate::{Error, Point, Result};

impl Dataset {
    /// The files that hold this dataset in a format. What came from that format and was not edited is unchanged.
    pub fn export(mut self, options: ExportOptions) -> Result<Vec<Entry>> {
        options.check()?;
        self.tidy()?;
        let layout = Layout::new(&self, options.root.as_deref());
        let mut entries = match options.format {
            Format::Coco => vec![coco::write(&layout, false)],
            Format::CocoRle => vec![coco::write(&layout, true)],
            Format::CocoFolder => coco::write_folder(&layout),
            Format::Yolo | Format::YoloSeg | Format::YoloObb => return Ok(yolo::write(&layout, &options)),
            Format::Voc => voc::write(&layout),
            Format::Cvat => vec![cvat::write(&layout)],
            Format::Labelme => labelme::write(&layout),
            Format::LabelStudio => vec![label_studio::write(&layout)],
            Format::Csv => vec![table::write(&layout)],
            Format::Masks => masks::write(&layout, false)?,
            Format::InstanceMasks => masks::write(&layout, true)?,
            Format::Crops => crops::write(&layout, false),
            Format::Cutouts => crops::write(&layout, true),
        };
        if options.with_images {
            let copy = |(image, path)| Entry { path, content: Content::Copy(image) };
            entries.extend(layout.names.iter().map(|name| relative_path(name)).enumerate().map(copy));
        }
        // Whole names that differ only in case are left, since the system that they came from tells them apart.
        let mut paths = HashSet::new();
        for entry in &mut entries {
            while !paths.insert(entry.path.clone()) {
                let (stem, extension) = split_extension(&entry.path);
                entry.path = format!("{stem}~2{extension}");
            }
        }
        Ok(entries)
    }

    /// Clips the boxes, completes the list of classes, and refuses what no format could hold.
    fn tidy(&mut self) -> Result<()> {
        let mut known = HashSet::new();
        self.labels.retain(|label| known.insert(label.clone()));
        for image in &mut self.images {
            let whole = image.bounds();
            let refuse = |why: &dyn std::fmt::Display| Error::InvalidBox(format!("{}: {why}", image.file));
            for annotation in &mut image.detections {
                annotation.bounds = annotation.bounds.clipped_to(whole).map_err(|cause| refuse(&cause))?;
                if let Some(outline) = &mut annotation.outline {
                    outline.polygons.retain(|polygon| polygon.len() >= 3);
                    let is_near = |point: &Point| whole.grown(4.0).contains(*point);
                    if !outline.polygons.iter().flatten().all(is_near) {
                        return Err(refuse(&"an outline has a vertex far outside the image"));
                    }
                }
                annotation.outline.take_if(|outline| outline.polygons.is_empty());
                if !known.contains(&annotation.label) {
                    known.insert(annotation.label.clone());
                    self.labels.push(annotation.label.clone());
                }
            }
        }
        match self.labels.iter().find(|label| !is_label(label)) {
            Some(label) => Err(Error::InvalidInput(format!("the label {label:?} must be one line of text"))),
            None => Ok(()),
        }
    }
}
