# Bundles the console, and embeds its files in nixie_api.
find_program(NPM npm REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(modules ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
set(dist ${CMAKE_CURRENT_BINARY_DIR}/dist)

# The libraries are installed in the build folder, so that building leaves the source folder as it is.
set(manifests ${here}/package.json ${here}/package-lock.json)
add_custom_command(OUTPUT ${modules}/.package-lock.json DEPENDS ${manifests}
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMENT "Installing the console's libraries from npm")

set(inter ${dist}/inter-latin-wght-normal.woff2)
set(mono ${dist}/jetbrains-mono-latin-wght-normal.woff2)
set(licenses @fontsource-variable/inter/LICENSE @fontsource-variable/jetbrains-mono/LICENSE aws4fetch/LICENSE
             diff/LICENSE jsonc-parser/LICENSE.md preact/LICENSE uplot/LICENSE)
list(TRANSFORM licenses PREPEND ${modules}/)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${dist}/main.js ${dist}/main.css ${inter} ${mono} ${dist}/licenses.txt
  DEPENDS ${modules}/.package-lock.json ${sources} tsconfig.json
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${modules} ${modules}/.bin/esbuild ${here}/src/main.tsx --outdir=${dist}
          --bundle --minify --format=esm --target=es2023 --main-fields=module,main --loader:.woff2=file
          --asset-names=[name] --log-level=warning
  COMMAND ${CMAKE_COMMAND} -E cat ${licenses} > ${dist}/licenses.txt
  COMMENT "Bundling the console" VERBATIM)
# One target owns the commands above, or Make would run them for each file at once.
add_custom_target(console DEPENDS ${dist}/main.js)

function(embed name file)
  nixie_embed(api console_${name} ${file})
  add_dependencies(nixie_embedded_console_${name} console)
endfunction()
embed(page index.html)
embed(icon icon.svg)
embed(script ${dist}/main.js)
embed(style ${dist}/main.css)
embed(text_font ${inter})
embed(code_font ${mono})
embed(licenses ${dist}/licenses.txt)
