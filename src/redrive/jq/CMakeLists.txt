nixie_sources(redrive document.cc expression.cc expression_text.cc)
