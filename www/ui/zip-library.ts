// The parts of zip.js that the page uses, named so that the build can leave out the rest.

// This build can also inflate Deflate64, which Windows uses for large archives and browsers cannot.
import { configure } from "@zip.js/zip.js/lib/zip-core-native.js";

export { BlobReader, BlobWriter, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";

configure({ useWebWorkers: false, useCompressionStream: true });
