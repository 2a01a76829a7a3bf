import type { Box, Point } from "likeness";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { clamp, type Size } from "./boxes.ts";

/** Zooming stops when one pixel of the image covers this many of the screen. */
const LARGEST_PIXEL = 16;

export interface Viewport {
  /** What the element shows, in pixels of the image. It reaches past an image of another shape. */
  view: Box;
  /** Pixels of the image to one of the screen. */
  unit: number;
  zoom: number;
  toImage(event: { clientX: number; clientY: number }): Point;
  /** Zooms by `factor` about a point of the image, and moves the image by `shift` of its pixels. */
  move(factor: number, about?: Point, shift?: Point): void;
  /** Zooms to a box, with as much again around it. */
  frame(box: Box): void;
}

/** Zoom and pan of an image that at first fits its element. */
export function useViewport(element: RefObject<Element | null>, { width, height }: Size): Viewport {
  const [frame, setFrame] = useState<Size>({ width, height });
  const [{ zoom, centre }, setCamera] = useState({ zoom: 1, centre: [width / 2, height / 2] as Point });
  useLayoutEffect(() => {
    const measure = () => {
      const measured = element.current?.getBoundingClientRect();
      if (measured?.width && measured.height) setFrame(measured);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element.current as Element);
    measure();
    return () => observer.disconnect();
  }, [element]);

  const fitted = Math.max(width / frame.width, height / frame.height);
  const unit = fitted / zoom;
  const [across, down] = [(frame.width * unit) / 2, (frame.height * unit) / 2];
  const within = (at: number, half: number, length: number) =>
    2 * half >= length ? length / 2 : clamp(at, half, length - half);
  const [x, y] = [within(centre[0], across, width), within(centre[1], down, height)];
  return {
    view: [x - across, y - down, x + across, y + down],
    unit,
    zoom,
    toImage({ clientX, clientY }) {
      const { left, top } = (element.current as Element).getBoundingClientRect();
      return [x - across + (clientX - left) * unit, y - down + (clientY - top) * unit];
    },
    frame([x0, y0, x1, y1]) {
      const wanted = 2 * Math.max((x1 - x0) / frame.width, (y1 - y0) / frame.height);
      setCamera({
        zoom: clamp(fitted / wanted, 1, fitted * LARGEST_PIXEL),
        centre: [(x0 + x1) / 2, (y0 + y1) / 2],
      });
    },
    move(factor, [aboutX, aboutY] = [x, y], [dx, dy] = [0, 0]) {
      const next = clamp(zoom * factor, 1, fitted * LARGEST_PIXEL);
      const kept = zoom / next;
      setCamera({
        zoom: next,
        centre: [aboutX + (x - aboutX) * kept - dx, aboutY + (y - aboutY) * kept - dy],
      });
    },
  };
}
