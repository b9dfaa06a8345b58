#!/bin/sh
# Runs in the Dockerfile, to put beside the binary in /image all else that it needs.
set -eu

install -D -m 644 /onnxruntime/capi/libonnxruntime.so.* /image/usr/lib/libonnxruntime.so
install -d -m 700 -o 65532 -g 65532 /image/data

libraries=$(ldd /image/usr/bin/facespan /image/usr/lib/libonnxruntime.so | grep -oP '\s\K/\S+')
for file in $libraries /etc/ssl/certs/ca-certificates.crt; do
    install -D "$file" "/image$file"
done

licences=/image/usr/share/licenses
install -D -m 644 -t $licences/facespan LICENSE-*
install -D -m 644 -t $licences/models deploy/image/MODELS.txt LICENSE-APACHE
install -D -m 644 -t $licences/onnxruntime /onnxruntime/LICENSE /onnxruntime/ThirdPartyNotices.txt
cp -r /usr/share/common-licenses $licences/common

# Vulnerability scanners look here for what an image without dpkg took from Debian.
install -D -m 644 -t /image/etc /etc/os-release /etc/debian_version
mkdir -p /image/var/lib/dpkg/status.d
for package in libc6 libgcc-s1 libstdc++6 ca-certificates; do
    dpkg --status $package >/image/var/lib/dpkg/status.d/$package
    install -D -m 644 -t $licences/$package /usr/share/doc/$package/copyright
done
