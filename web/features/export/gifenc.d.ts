/** The part of gifenc that is used. Its package has no types, and names a CommonJS build for browsers. */
declare module "gifenc/dist/gifenc.esm.js" {
  type Pixels = Uint8Array | Uint8ClampedArray;
  type Palette = number[][];
  interface Frame {
    palette?: Palette;
    delay: number;
    transparent: boolean;
    transparentIndex: number;
    dispose: number;
  }
  export function quantize(rgba: Pixels, colors: number): Palette;
  export function nearestColorIndex(palette: Palette, color: number[]): number;
  export function GIFEncoder(): {
    writeFrame(indices: Uint8Array, width: number, height: number, frame: Frame): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
  };
}
