package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.row.packing.InvalidText;
import io.github.flinkworkday.connector.row.packing.Limits;

import org.apache.flink.annotation.Internal;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.sr.InputElementStack;
import com.ctc.wstx.sr.StreamReaderImpl;
import com.ctc.wstx.stax.WstxInputFactory;
import org.codehaus.stax2.XMLInputFactory2;

import javax.annotation.Nullable;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.util.StreamReaderDelegate;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;

/** Opens XML with limits, and without DTDs or external entities. */
@Internal
public final class Xml {
    private static final XMLInputFactory FACTORY = newFactory();
    private static final int DECLARATION_BYTES = 1024;

    /** Reads from the root's start tag to its end tag. */
    public interface RootReader {
        void read(XMLStreamReader xml) throws XMLStreamException, IOException;
    }

    private Xml() {}

    public static void read(InputStream body, String root, String expected, RootReader reader)
            throws IOException {
        PushbackInputStream whole = new PushbackInputStream(body, DECLARATION_BYTES);
        byte[] start = whole.readNBytes(DECLARATION_BYTES);
        whole.unread(start);
        EndAwareStream in = new EndAwareStream(whole);
        boolean sawRoot = false;
        try {
            XMLStreamReader xml =
                    new StreamReaderDelegate(
                            FACTORY.createXMLStreamReader(
                                    InvalidText.marking(in, charsetOf(start)))) {
                        @Override
                        public int next() throws XMLStreamException {
                            // Woodstox limits text and attributes, but not names.
                            in.allow(2L * Limits.FIELD_LENGTH);
                            return super.next();
                        }
                    };
            while (xml.next() != XMLStreamConstants.START_ELEMENT) {
                if (xml.getEventType() == XMLStreamConstants.DTD) {
                    throw Errors.report(
                                    "The response has a DTD, which Workday never sends and which is not read.")
                            .withRemedy(Remedy.CHECK_URL);
                }
            }
            sawRoot = xml.getLocalName().equals(root);
            if (!sawRoot) {
                throw BadDocumentException.foreign(expected);
            }
            reader.read(xml);
            while (xml.hasNext()) {
                xml.next();
            }
            xml.close();
        } catch (XMLStreamException e) {
            Location at = e.getLocation();
            if (at == null && String.valueOf(e.getMessage()).contains("limit")) {
                throw Limits.exceeded();
            }
            if (!sawRoot && !in.ended()) {
                throw BadDocumentException.foreign(expected);
            }
            throw in.ended() || at == null
                    ? BadDocumentException.cut()
                    : BadDocumentException.malformed(
                            "XML", at.getLineNumber(), at.getColumnNumber());
        }
    }

    /** Woodstox finds the encoding, but its own decoders let invalid bytes through. */
    private static Charset charsetOf(byte[] start) throws XMLStreamException {
        String name = FACTORY.createXMLStreamReader(new ByteArrayInputStream(start)).getEncoding();
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            // Woodstox refuses other unknown names itself, but takes any that begins with UTF-32.
            throw new XMLStreamException(e);
        }
    }

    /** By local name, since Workday qualifies attributes with a namespace of each report's own. */
    @Nullable
    public static String attribute(XMLStreamReader xml, String name) {
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            if (xml.getAttributeLocalName(i).equals(name)) {
                return xml.getAttributeValue(i);
            }
        }
        return null;
    }

    /** Moves to the next child's start tag. Returns false at the parent's end tag. */
    public static boolean nextChild(XMLStreamReader xml) throws XMLStreamException {
        do {
            xml.next();
        } while (!xml.isStartElement() && !xml.isEndElement());
        if (xml.getLocalName().length() > Limits.NAME_LENGTH) {
            throw Limits.exceeded();
        }
        return xml.isStartElement();
    }

    static void skipElement(XMLStreamReader xml) throws XMLStreamException {
        while (nextChild(xml)) {
            skipElement(xml);
        }
    }

    /** They include one whose start tag could not be read to its end. */
    static InputElementStack openElements(XMLStreamReader xml) {
        return ((StreamReaderImpl) ((StreamReaderDelegate) xml).getParent()).getInputElementStack();
    }

    private static XMLInputFactory newFactory() {
        XMLInputFactory factory = new WstxInputFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        // Lazy parsing would report a mistake from a getter, as an unchecked exception.
        factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, Limits.DEPTH);
        factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, Limits.FIELD_LENGTH);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, Limits.FIELD_LENGTH);
        factory.setProperty(WstxInputProperties.P_INPUT_BUFFER_LENGTH, 1 << 15);
        return factory;
    }
}
