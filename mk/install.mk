# make install     both programs, manual pages and completion, under PREFIX and DESTDIR
# make deb         a Debian package with a systemd unit, in $(BUILD)
# make clean-root  as root: the package, the Dockerfile, `make run` and `make test` on a bare Debian

PREFIX ?= /usr/local
INSTALLED = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall deb clean-root

$(BUILD)/man/made: $(BUILD)/oncorisk $(BUILD)/oncoriskd tools/manual-pages.sh
	@tools/manual-pages.sh $(BUILD) $(@D)
	@touch $@

install: all
	@$(MAKE) $(BUILD)/man/made
	install -D -t "$(INSTALLED)/bin" $(BUILD)/oncorisk $(BUILD)/oncoriskd
	install -D -m 644 -t "$(INSTALLED)/share/man/man1" $(BUILD)/man/*.1
	install -D -m 644 -t "$(INSTALLED)/share/doc/oncorisk" README.md CHANGELOG.md openapi.yaml
	install -D -m 644 -t "$(INSTALLED)/share/doc/oncorisk/docs" docs/*
	install -D -m 644 deploy/completion.bash "$(INSTALLED)/share/bash-completion/completions/oncorisk"
	ln -sf oncorisk "$(INSTALLED)/share/bash-completion/completions/oncoriskd"

uninstall:
	cd "$(INSTALLED)" && rm -rf bin/oncorisk bin/oncoriskd share/man/man1/oncorisk*.1 \
		share/doc/oncorisk share/bash-completion/completions/oncorisk \
		share/bash-completion/completions/oncoriskd

deb:
	@tools/install-packages.sh build deb
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/tmp PREFIX=/usr
	cp deploy/debian/* deploy/systemd/* $(BUILD)/deb/debian
	printf 'oncorisk (%s) bookworm; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
		$(VERSION) "$$(sed -n 's/^Maintainer: //p' deploy/debian/control)" "$$(date -R)" \
		>$(BUILD)/deb/debian/changelog
	cd $(BUILD)/deb && MAKEFLAGS= DEB_BUILD_OPTIONS=noautodbgsym \
		dpkg-buildpackage --build=binary --no-sign --no-pre-clean

clean-root:
	@tools/install-packages.sh install-test
	tests/install/clean-root.sh $(BUILD)/clean-root $(ONLY)
