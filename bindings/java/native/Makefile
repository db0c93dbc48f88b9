# Maven runs this. It generates the wrapper, and builds the JNI library that goes in the jar.
# OUTPUT, JDK and ARCH come from pom.xml. The linker finds libforebay.so, as by LIBRARY_PATH.

includes = -I. -I../../swig -I../../../capi/include
sources = ../../forebay.i language.i ../../../capi/include/forebay.h
generated = $(OUTPUT)/generated-sources/swig/forebay
CXXFLAGS ?= -O2

$(OUTPUT)/classes/forebay/libforebay_java-$(ARCH).so: $(OUTPUT)/wrapper.cpp wire.h ../../swig/*.h
	mkdir -p $(@D)
	$(CXX) -std=c++20 -shared -fPIC -fvisibility=hidden $(CPPFLAGS) $(CXXFLAGS) $(includes) \
	  -I$(JDK)/include -I$(JDK)/include/linux $< -o $@ $(LDFLAGS) -lforebay

$(OUTPUT)/wrapper.cpp: $(sources)
	rm -rf $(generated) && mkdir -p $(generated)
	swig -c++ -java -Werror -package forebay $(includes) -outdir $(generated) -o $@ $<

.DELETE_ON_ERROR:
