import { defineConfig } from 'vite';
import preview from '../preview/vite.config.js';

export default defineConfig({ ...preview, worker: { format: 'es' } });
