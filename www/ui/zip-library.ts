// The parts of zip.js that the page uses, named so that the build can leave out the rest.

import { configure } from "@zip.js/zip.js/lib/zip-core-custom.js";

export { BlobReader, BlobWriter, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";

configure({ useWebWorkers: false, useCompressionStream: true });
