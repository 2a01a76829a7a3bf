"""The loaders of Ultralytics and labelme, with stand-ins for the packages that only their networks and windows use."""

import importlib.metadata
import os
import sys
import tempfile
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock, patch

ABSENT = {"torch", "torchvision", "PyQt5", "imgviz", "loguru", "onnxruntime", "tifffile"}


class StandIn(MagicMock):
    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type, ...]:
        return (type("Base", (), {}),)


class StandIns(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.split(".")[0] in ABSENT else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(Tensor=type("Tensor", (), {}), __version__="2.5.0", __path__=[], __spec__=spec)

    def exec_module(self, module: ModuleType) -> None:
        pass


SETTINGS = tempfile.TemporaryDirectory()
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=SETTINGS.name)
sys.meta_path.insert(0, StandIns())
with patch.object(importlib.metadata, "version", return_value="1.0.0"), patch("warnings.filterwarnings"):
    from labelme._label_file import read_label_file as labelme_file
    from ultralytics.data import utils
    from ultralytics.data.dataset import YOLODataset
    from ultralytics.data.utils import polygon2mask as ultralytics_mask

__all__ = ["labelme_file", "ultralytics_labels", "ultralytics_mask"]


def ultralytics_labels(yaml: Path, side: str, task: str) -> tuple[dict[int, str], list[dict[str, Any]]]:
    """The names of the classes, and the labels of each image that a trainer takes from one side."""
    # It would download a font.
    with patch.object(utils, "check_font"):
        data = utils.check_det_dataset(str(yaml), autodownload=False)
    with patch.object(YOLODataset, "build_transforms"):
        return data["names"], YOLODataset(img_path=data[side], data=data, task=task, augment=False).labels
