//! The formats that can be written.

use serde::{Deserialize, Serialize};

use crate::dataset::{Kept, Origin, Part};

/// A way of keeping labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// One JSON file
    Coco,
    /// The same, with outlines as run-length masks
    CocoRle,
    /// A folder with a COCO file for each one that was read, or for each side of the split
    CocoFolder,
    /// A folder with a text file for each image, and data.yaml
    Yolo,
    /// The same, with a polygon for each object
    YoloSeg,
    /// The same, with an oriented box for each object
    YoloObb,
    /// A folder with a Pascal VOC XML file for each image
    Voc,
    /// One XML file, CVAT for images 1.1
    Cvat,
    /// A folder with a JSON file for each image, for labelme and X-AnyLabeling
    Labelme,
    /// One JSON file of tasks
    LabelStudio,
    /// One table, with a row for each box
    Csv,
    /// A folder with a PNG mask for each image, with a value for each class
    Masks,
    /// The same, and masks with a value for each object
    InstanceMasks,
    /// A folder of PNG files for each label
    Crops,
    /// The same, transparent outside each outline
    Cutouts,
}

impl Format {
    /// Each format, with its name for people.
    pub const ALL: [(Self, &str); 15] = [
        (Self::Coco, "COCO"),
        (Self::CocoRle, "COCO, with RLE masks"),
        (Self::CocoFolder, "COCO, a file for each split"),
        (Self::Yolo, "YOLO"),
        (Self::YoloSeg, "YOLO segmentation"),
        (Self::YoloObb, "YOLO oriented boxes"),
        (Self::Voc, "Pascal VOC"),
        (Self::Cvat, "CVAT XML"),
        (Self::Labelme, "labelme and X-AnyLabeling"),
        (Self::LabelStudio, "Label Studio"),
        (Self::Csv, "CSV"),
        (Self::Masks, "PNG masks by class"),
        (Self::InstanceMasks, "PNG masks by class and instance"),
        (Self::Crops, "Crops"),
        (Self::Cutouts, "Crops cut along outlines"),
    ];

    /// The format that gives back the files which a data set's `kept` came from.
    pub fn of(kept: &Kept) -> Option<Self> {
        Some(match kept.parts(Part::Root).next()?.format {
            Origin::Coco if kept.all(Origin::Coco, Part::File).count() > 1 => Self::CocoFolder,
            Origin::Coco => Self::Coco,
            Origin::Cvat => Self::Cvat,
            Origin::Labelme => Self::Labelme,
            Origin::LabelStudio => Self::LabelStudio,
            Origin::Yolo => Self::Yolo,
            Origin::Voc => Self::Voc,
            Origin::Csv => Self::Csv,
            Origin::Masks => Self::InstanceMasks,
        })
    }

    /// Whether an export is one file, rather than a folder.
    pub fn is_one_file(self) -> bool {
        matches!(self, Self::Coco | Self::CocoRle | Self::Cvat | Self::LabelStudio | Self::Csv)
    }

    /// Whether an export may add the images, and split them.
    pub fn takes_split(self) -> bool {
        matches!(self, Self::Yolo | Self::YoloSeg | Self::YoloObb)
    }
}
