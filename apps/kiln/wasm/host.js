// An Emscripten library: what the C++ asks of JavaScript. It hands each call to the Host of adapters/bake/src/module.ts.
/* global addToLibrary, Module, HEAPU8, UTF8ToString, stringToNewUTF8, FS, ERRNO_CODES */
addToLibrary({
  // The threads are started before main, so there can be no more than this.
  emscripten_num_logical_cores__proxy: 'sync',
  emscripten_num_logical_cores: () => Module.host.threads,

  kilnSyncFile__proxy: 'sync',
  kilnSyncFile__deps: ['$FS', '$ERRNO_CODES'],
  kilnSyncFile: (file) => {
    try {
      Module.host.sync?.(FS.getStream(file).nfd);
      return 0;
    } catch (error) {
      return ERRNO_CODES[error.code] ?? ERRNO_CODES.EIO;
    }
  },

  kilnTypedPath__proxy: 'sync',
  kilnTypedPath__sig: 'pp',
  kilnTypedPath__deps: ['$stringToNewUTF8'],
  kilnTypedPath: (text) => stringToNewUTF8(Module.host.typedPath?.(UTF8ToString(text)) ?? UTF8ToString(text)),

  kilnListen__sig: 'vpii',
  kilnListen: (address, port, mayTakeAnother) => Module.host.listen(UTF8ToString(address), port, !!mayTakeAnother),

  kilnRespond__sig: 'vippp',
  kilnRespond: (status, headers, body, bytes) =>
    Module.host.respond(status, JSON.parse(UTF8ToString(headers)), HEAPU8.slice(body, body + bytes)),
});
