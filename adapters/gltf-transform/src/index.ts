import { Extension, type ReaderContext, PropertyType, type WriterContext } from '@gltf-transform/core';
import { KILN_LIGHTING, MOZ_LIGHTMAP } from '../../shared/format.js';
import { readBake } from './read.js';
import { BakeWriter } from './write.js';

/** Takes a file's baked light out of the transforms' reach when it is read, and puts it back when it is written. */
export class KilnLighting extends Extension {
  static override EXTENSION_NAME = KILN_LIGHTING;
  override readonly extensionName = KILN_LIGHTING;
  override readonly prewriteTypes = [PropertyType.BUFFER];
  // It needs none. But `install` is the one hook that runs before Draco and meshopt take the accessors.
  override readonly writeDependencies = [KILN_LIGHTING];
  private writer?: BakeWriter;

  read(context: ReaderContext): this {
    readBake(this.document, context);
    return this;
  }

  override install(): this {
    this.writer?.restoreDocument();
    this.writer = new BakeWriter(this.document);
    return this;
  }

  override prewrite(context: WriterContext): this {
    this.writer?.addBufferViews(context);
    return this;
  }

  write(context: WriterContext): this {
    this.writer?.addJson(context);
    this.writer?.restoreDocument();
    return this;
  }
}

/** KilnLighting reads and writes the fallback too. One that another tool wrote is dropped, as it would be without this. */
export class MozLightmap extends Extension {
  static override EXTENSION_NAME = MOZ_LIGHTMAP;
  override readonly extensionName = MOZ_LIGHTMAP;

  read({ jsonDoc }: ReaderContext): this {
    if (jsonDoc.json.extensionsUsed?.includes(KILN_LIGHTING)) return this;
    this.document.getLogger().warn(`${MOZ_LIGHTMAP} is dropped, since Kiln did not write it.`);
    this.dispose();
    return this;
  }

  write(): this {
    return this;
  }
}

/** For `io.registerExtensions`. */
export const KILN_EXTENSIONS = [KilnLighting, MozLightmap];
