// For the command line: gltf-transform optimize in.glb out.glb --config node_modules/kiln-gltf-transform/config.js
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { KILN_EXTENSIONS } from 'kiln-gltf-transform';

export default { extensions: [...ALL_EXTENSIONS, ...KILN_EXTENSIONS] };
